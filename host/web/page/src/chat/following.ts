// Following the answer, but only while the person is at the foot.
import { useLayoutEffect, useRef, useState } from "preact/hooks";

const NEAR_PX = 24;

export function useFollowing() {
  const scroller = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  const [isAway, setAway] = useState(false);

  function toFoot(): void {
    follows.current = true;
    setAway(false);
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }

  useLayoutEffect(() => {
    const view = scroller.current;
    if (!view?.firstElementChild) return;
    let top = view.scrollTop;
    const isAtFoot = () => view.scrollHeight - view.scrollTop - view.clientHeight < NEAR_PX;
    // Growth also takes the foot out of view, so only a move upwards counts as leaving it.
    const onScroll = () => {
      follows.current = isAtFoot() || (follows.current && view.scrollTop >= top);
      top = view.scrollTop;
      setAway(!follows.current);
    };
    const resizes = new ResizeObserver(() => {
      if (follows.current) view.scrollTo({ top: view.scrollHeight });
      onScroll();
    });
    resizes.observe(view);
    resizes.observe(view.firstElementChild);
    view.addEventListener("scroll", onScroll);
    // What the person opens must stay where it is.
    view.addEventListener("click", ({ target }) => {
      if (target instanceof Element && target.closest("summary, .earlier")) follows.current = false;
    });
    return () => resizes.disconnect();
  }, []);

  return { scroller, isAway, toFoot };
}
