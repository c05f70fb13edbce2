// Tokens and cost as they are shown. A cost that is unknown is never a zero.
import type { TokenUsage } from "../uhp/types";

export type Figures = Pick<TokenUsage, "tokens" | "requests" | "cost_usd" | "unpriced">;

export function sum(all: Figures[]): Figures {
  const total = (key: keyof Figures) => all.reduce((soFar, each) => soFar + (each[key] ?? 0), 0);
  const isPriced = all.some((each) => each.cost_usd !== null);
  return {
    tokens: total("tokens"),
    requests: total("requests"),
    cost_usd: isPriced ? total("cost_usd") : null,
    unpriced: total("unpriced"),
  };
}

export function dollars(value: number): string {
  return `$${value.toFixed(value > 0 && value < 0.01 ? 4 : 2)}`;
}

/** A `+` marks a cost that leaves out requests with no price. */
export function costOf({ cost_usd, unpriced }: Figures): string {
  return cost_usd === null ? "no price" : `${dollars(cost_usd)}${unpriced > 0 ? "+" : ""}`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}
