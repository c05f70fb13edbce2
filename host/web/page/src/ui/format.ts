import { place } from "../uhp/link";

export function shortPath(path: string): string {
  const { home } = place.value;
  return home.length > 1 && `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
}

export function baseName(path: string): string {
  return path.split("/").findLast(Boolean) ?? path;
}

/** A time of day or a date. Unlike "5 minutes ago", it needs no timer. */
export function moment(ms: number): string {
  const date = new Date(ms);
  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString(undefined, { timeStyle: "short" })
    : date.toLocaleDateString(undefined, { day: "numeric", month: "short" });
}
