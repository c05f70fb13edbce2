import { call } from "../uhp/link";
import { useRead } from "../uhp/useRead";

/** A pane's screen for a device that may not attach to it. */
export function ScreenText({ pane }: { pane: string }) {
  const { value, fault } = useRead(
    () => call("pane.read", { pane }),
    [pane],
    ({ event, data }) => event === "terminal.output_ready" && data.pane_id === pane,
  );
  return <pre class="screen-text">{value?.text ?? fault}</pre>;
}
