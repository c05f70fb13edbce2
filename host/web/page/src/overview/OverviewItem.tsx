import { Card } from "../chat/Card";
import { ResumeQueue } from "../pane/ResumeQueue";
import { closePane } from "../state/actions";
import { staleHostOf } from "../state/hive";
import { mayAct } from "../uhp/link";
import type { ListedPane } from "../uhp/types";
import { GlyphButton } from "../ui/GlyphButton";
import { PaneRow } from "./PaneRow";

export function OverviewItem({ pane }: { pane: ListedPane }) {
  return (
    <li>
      <div class="closable">
        <PaneRow pane={pane} />
        <span class="wide">
          <ResumeQueue pane={pane} />
        </span>
        {mayAct.value && !staleHostOf(pane) && (
          <GlyphButton name="close" label={`Close ${pane.label}`} onClick={() => void closePane(pane)} />
        )}
      </div>
      {pane.requests.map((request) => (
        <Card key={request.id} request={request} />
      ))}
    </li>
  );
}
