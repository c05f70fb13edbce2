import { useState } from "preact/hooks";
import { switchMode } from "../state/actions";
import { attempt } from "../state/toasts";
import type { ListedPane } from "../uhp/types";
import { Glyph } from "../ui/Glyph";

export function Move({ pane }: { pane: ListedPane }) {
  const [busy, setBusy] = useState(false);
  const label = pane.mode === "acp" ? "Move to terminal" : "Move to ACP";
  const move = async () => {
    setBusy(true);
    await attempt(switchMode(pane, pane.mode === "acp" ? "terminal" : "acp"));
    setBusy(false);
  };
  return (
    <button
      class="plain"
      disabled={busy}
      aria-label={label}
      title={`${label}, in the same session`}
      onClick={move}
    >
      <Glyph name="swap" />
      <span class="wide">{label}</span>
    </button>
  );
}
