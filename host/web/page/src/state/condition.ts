// How a pane's status and its trouble read to a person.
import type { AgentStatus, Cause, PaneSummary } from "../uhp/types";
import { timeOf } from "../ui/format";

const CAUSES: Record<Cause, string> = {
  usage_limit: "Usage limit",
  overloaded: "Service overloaded",
  auth: "Not signed in",
  context_full: "Context full",
  network: "No connection",
  other: "Error",
};

/** On the wire, an agent whose turn failed is `done` or `idle`. A person must not read that. */
export function conditionOf({ status, cause, held }: PaneSummary): AgentStatus | "failed" | "held" | null {
  if (status === null || status === "working" || status === "blocked") return status;
  return cause ? "failed" : held ? "held" : status;
}

/** A failure ranks with a dialog until it has been seen and holds nothing up. */
export function isStuck(pane: PaneSummary): boolean {
  const condition = conditionOf(pane);
  return condition === "blocked" || (condition === "failed" && (pane.held || pane.status === "done"));
}

export function needsPerson(pane: PaneSummary): boolean {
  return isStuck(pane) || pane.status === "done" || conditionOf(pane) === "held";
}

/** Why its work stands still and until when, without the agent's own words. */
export function troubleOf(pane: PaneSummary): string | undefined {
  const condition = conditionOf(pane);
  if (condition !== "failed" && condition !== "held") return undefined;
  const next = pane.resumes_at_ms ? `goes on at ${timeOf(pane.resumes_at_ms)}` : pane.held && "queue held";
  return [pane.cause ? CAUSES[pane.cause] : "Stopped", next].filter(Boolean).join(", ");
}
