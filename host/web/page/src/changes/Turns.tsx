import { useState } from "preact/hooks";
import { attempt } from "../state/toasts";
import { call, callForAll, mayAct } from "../uhp/link";
import type { Rewound } from "../uhp/types";
import { useRead } from "../uhp/useRead";

interface Props {
  pane: string;
  /** Null for all its work. */
  turn: number | null;
  /** When any of these changes, the turns are read again. */
  signs: unknown[];
  onChoose: (turn: number | null) => void;
  onRewind: () => void;
}

const LONGEST_PROMPT = 60;

export function Turns({ pane, turn, signs, onChoose, onRewind }: Props) {
  const [news, setNews] = useState("");
  const turns = useRead(() => callForAll("turn.list", { pane }, "turns"), signs).value?.turns ?? [];
  const rewind = async (verb: string, work: Promise<Rewound>) => {
    const done = await attempt(work);
    if (!done) return;
    const left = done.skipped.length > 0 ? ` Left as they are: ${done.skipped.join(", ")}.` : "";
    setNews(`${verb} turn ${done.turns.join(", ")}: ${done.files.join(", ") || "no file"}.${left}`);
    onRewind();
  };
  const chosen = turns.find((each) => each.turn === turn);
  return (
    <>
      <div class="turns">
        <select
          aria-label="Turn"
          value={turn ?? ""}
          onChange={({ currentTarget }) => onChoose(Number(currentTarget.value) || null)}
        >
          <option value="">All its work</option>
          {turns.toReversed().map((each) => (
            <option key={each.turn} value={each.turn}>
              Turn {each.turn}
              {each.undone && " (undone)"}: {each.prompt?.slice(0, LONGEST_PROMPT)}
            </option>
          ))}
        </select>
        {mayAct.value && turns.some((each) => !each.undone && each.turn >= (turn ?? 0)) && (
          <button onClick={() => void rewind("Undid", call("turn.undo", { pane, turn }))}>
            {turn ? "Undo from here" : "Undo last turn"}
          </button>
        )}
        {mayAct.value && turns.some((each) => each.undone) && (
          <button onClick={() => void rewind("Brought back", call("turn.redo", { pane }))}>Redo</button>
        )}
      </div>
      {chosen && chosen.skipped.length > 0 && <p class="muted">Left out: {chosen.skipped.join(", ")}</p>}
      {news && <p role="status">{news}</p>}
    </>
  );
}
