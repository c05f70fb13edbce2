import { signal } from "@preact/signals";

const SHOWN_MS = 10_000;

export const toasts = signal<string[]>([]);

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function dismiss(text: string): void {
  toasts.value = toasts.value.filter((other) => other !== text);
}

export function complain(error: unknown): void {
  const text = describe(error);
  if (toasts.value.includes(text)) return;
  toasts.value = [...toasts.value.slice(-2), text];
  setTimeout(() => dismiss(text), SHOWN_MS);
}

/** The result, or undefined once the person has been told why not. */
export function attempt<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error) => void complain(error));
}
