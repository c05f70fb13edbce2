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

/** A time of day, with its date unless that is today's. */
export function timeOf(ms: number): string {
  const time = new Date(ms).toLocaleTimeString(undefined, { timeStyle: "short" });
  return moment(ms) === time ? time : `${moment(ms)}, ${time}`;
}

/** In three digits and a unit, such as 1.25M. */
export function amount(count: number): string {
  return count.toLocaleString(undefined, { notation: "compact", maximumSignificantDigits: 3 });
}
