import { closePane } from "../state/actions";
import { agentOf } from "../state/hive";
import type { ListedPane } from "../uhp/types";
import { GlyphButton } from "../ui/GlyphButton";
import { HandOver } from "./HandOver";
import { Move } from "./Move";

/** The toolbar's buttons that change something. */
export function PaneActions({ pane }: { pane: ListedPane }) {
  return (
    <>
      {pane.agent && <HandOver pane={pane} />}
      {agentOf(pane.agent, pane.host)?.can.acp && !pane.exit && <Move pane={pane} />}
      <GlyphButton name="close" label="Close this pane" onClick={() => void closePane(pane)} />
    </>
  );
}
