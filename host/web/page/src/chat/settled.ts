import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

/** Longer than the gap in a double click, and shorter than it takes to read a request. */
const SETTLE_MS = 700;

/** Whether the element has been in sight, in the same place, long enough that a click on it is meant for it. */
export function useSettled(element: RefObject<HTMLElement | null>): boolean {
  const [settled, setSettled] = useState(false);
  useLayoutEffect(() => {
    const locate = () => {
      const box = element.current?.getBoundingClientRect();
      return document.hidden || !box ? undefined : [box.left, box.top, box.bottom].map(Math.round).join();
    };
    let place: string | undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const check = () => {
      if (place === locate()) return;
      place = locate();
      setSettled(false);
      clearTimeout(timer);
      if (place) timer = setTimeout(() => setSettled(true), SETTLE_MS);
    };
    check();
    const changes = new MutationObserver(check);
    changes.observe(document.body, { subtree: true, childList: true, characterData: true });
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    // Whoever scrolls sees the element move.
    addEventListener("scroll", () => (place &&= locate()), options);
    addEventListener("resize", check, options);
    document.addEventListener("visibilitychange", check, options);
    return () => {
      clearTimeout(timer);
      changes.disconnect();
      listening.abort();
    };
  }, [element]);
  return settled;
}
