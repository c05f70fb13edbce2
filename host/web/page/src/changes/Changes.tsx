import { useState } from "preact/hooks";
import { paneAddress } from "../state/addresses";
import { panes } from "../state/hive";
import { go } from "../state/route";
import { attempt } from "../state/toasts";
import { call, callForAll, hostOf, mayAct } from "../uhp/link";
import { useRead } from "../uhp/useRead";
import { Glyph } from "../ui/Glyph";
import { ChangedFile } from "./ChangedFile";
import { Landing } from "./Landing";
import { Turns } from "./Turns";
import { WorkMarks } from "./WorkMarks";

/** More are folded, since each open one is asked for by itself. */
const OPEN_FILES = 8;

export function Changes({ id }: { id: string }) {
  const [turn, setTurn] = useState<number | null>(null);
  const [revision, setRevision] = useState(0);
  const [isLanding, setLanding] = useState(false);
  const pane = panes.value?.find((other) => other.pane === id);
  const refresh = () => setRevision((count) => count + 1);
  const which = { pane: id, turn };
  const signs = [revision, pane?.status === "working", pane?.changes?.added, pane?.changes?.removed];
  const { value, fault } = useRead(
    () =>
      Promise.all([callForAll("diff.list", which, "files"), callForAll("diff.note.list", which, "notes")]),
    [turn, ...signs],
  );
  const [files, notes] = [value?.[0].files, value?.[1].notes ?? []];
  const unsent = notes.filter((note) => note.state === "open" && note.deliveries.length === 0);
  const send = async () => {
    const ids = unsent.map((note) => note.id);
    const to = id.split("@")[0] ?? id;
    if (await attempt(call("diff.note.send", { to, ids }, hostOf(id)))) go(paneAddress(id));
  };
  return (
    <>
      <header class="toolbar">
        <a class="button plain" href={pane ? paneAddress(id) : "#/"} aria-label="Back">
          <Glyph name="back" />
        </a>
        <div class="lines">
          <h1 class="clip">Changes of {pane?.label ?? "a closed pane"}</h1>
          {pane && <WorkMarks pane={pane} />}
        </div>
        {mayAct.value && unsent.length > 0 && (
          <button onClick={() => void send()}>
            Send {unsent.length} note{unsent.length > 1 && "s"}
          </button>
        )}
        {mayAct.value && pane && (
          <button class="primary" onClick={() => setLanding(true)}>
            Land
          </button>
        )}
      </header>
      <div class="sheet changes">
        <Turns pane={id} turn={turn} signs={signs} onChoose={setTurn} onRewind={refresh} />
        {fault && <p class="bad verbatim">{fault}</p>}
        {files?.length === 0 && <p class="muted">Nothing has changed.</p>}
        {files?.map((file, index) => (
          <ChangedFile
            key={`${turn} ${file.path}`}
            which={which}
            file={file}
            notes={notes.filter((note) => note.path === file.path)}
            startsOpen={index < OPEN_FILES}
            onNote={refresh}
          />
        ))}
        {value?.[0].truncated && <p class="muted">More files have changed than can be listed.</p>}
      </div>
      {isLanding && <Landing pane={id} onClose={() => setLanding(false)} />}
    </>
  );
}
