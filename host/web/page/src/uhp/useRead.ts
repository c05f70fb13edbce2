import { useEffect, useState } from "preact/hooks";
import { describe } from "../state/toasts";
import { coalesce, epoch, listen } from "./link";
import type { Event } from "./types";

export interface Reading<T> {
  value?: T;
  fault?: string;
}

/** Reads now, on each new connection, when `inputs` change, and after each event that `outdates` it. */
export function useRead<T>(
  read: () => Promise<T>,
  inputs: unknown[],
  outdates: (event: Event) => boolean = () => false,
): Reading<T> {
  const [reading, setReading] = useState<Reading<T>>({});
  useEffect(() => {
    let wanted = true;
    const refresh = coalesce(() =>
      read().then(
        (value) => void (wanted && setReading({ value })),
        (error) => void (wanted && setReading(({ value }) => ({ value, fault: describe(error) }))),
      ),
    );
    refresh();
    const stop = listen((event) => outdates(event) && refresh());
    return () => {
      wanted = false;
      stop();
    };
  }, [epoch.value, ...inputs]);
  return reading;
}
