// A permission or a question. It never takes the focus, so a key that was meant for the prompt cannot answer it.
import { useRef, useState } from "preact/hooks";
import { paneAddress } from "../state/route";
import { attempt } from "../state/toasts";
import { call } from "../uhp/link";
import type { ApprovalAnswer, ApprovalRequest } from "../uhp/types";
import { Fields } from "./Fields";
import { returnToPrompt } from "./focus";
import { useSettled } from "./settled";
import { covered } from "./Standing";

type Answer = Omit<ApprovalAnswer, "id">;

interface Props {
  request: ApprovalRequest;
  answer: (answer: Answer) => void;
}

function InTerminal({ pane }: { pane: string }) {
  return (
    <a class="button primary" href={paneAddress(pane, "terminal")}>
      Answer in the terminal
    </a>
  );
}

function Permission({ request, answer }: Props) {
  const [reason, setReason] = useState("");
  const [prefix, setPrefix] = useState("");
  const deny = () => answer({ decision: "deny", reason: reason.trim() || undefined });
  const always = request.cut ? null : request.always;
  return (
    <footer>
      {always && (
        <small class="covered">
          In this pane, Always covers{" "}
          {request.prefixes.length === 0 ? (
            always.kind === "command" ? (
              "only this command"
            ) : (
              covered(always)
            )
          ) : (
            <select aria-label="What is covered" onChange={(event) => setPrefix(event.currentTarget.value)}>
              <option value="">only this command</option>
              {request.prefixes.map((value) => (
                <option key={value} value={value}>
                  {covered({ kind: "prefix", value })}
                </option>
              ))}
            </select>
          )}
        </small>
      )}
      {request.cut ? (
        <InTerminal pane={request.pane} />
      ) : (
        <button class="primary" onClick={() => answer({ decision: "allow" })}>
          Allow
        </button>
      )}
      {always && (
        <button onClick={() => answer({ decision: "always", prefix: prefix || undefined })}>Always</button>
      )}
      <button onClick={deny}>Deny</button>
      <input
        class="grow"
        aria-label="Reason for a denial"
        placeholder="Why not? (optional)"
        onInput={(event) => setReason(event.currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.isComposing || !reason.trim()) return;
          event.preventDefault();
          deny();
        }}
      />
    </footer>
  );
}

function Question({ request: { choices, multiple, free_text }, answer }: Props) {
  const submit = (form: HTMLFormElement) => {
    const data = new FormData(form);
    const text = String(data.get("text") ?? "").trim();
    const ticked = data.getAll("choice").map(String);
    if (text || ticked.length > 0) answer(text ? { text } : { choices: ticked });
  };
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        submit(event.currentTarget);
      }}
    >
      <div class="choices">
        {choices.map(({ id, label }) =>
          multiple ? (
            <label key={id} class="check">
              <input type="checkbox" name="choice" value={id} />
              {label}
            </label>
          ) : (
            <button key={id} type="button" onClick={() => answer({ choices: [id] })}>
              {label}
            </button>
          ),
        )}
      </div>
      {(free_text || multiple) && (
        <footer>
          {free_text && (
            <input
              class="grow"
              name="text"
              aria-label="Your own answer"
              placeholder="Your own answer"
              autocomplete="off"
            />
          )}
          <button class="primary">Answer</button>
        </footer>
      )}
    </form>
  );
}

export function Card({ request }: { request: ApprovalRequest }) {
  const [busy, setBusy] = useState(false);
  const card = useRef<HTMLFieldSetElement>(null);
  const settled = useSettled(card);
  // A key acts on the focused button, which belongs to one request wherever that moves. Its click has no `detail`.
  const dropStrayClick = (event: MouseEvent) => {
    const isOnAnswer = event.target instanceof Element && event.target.closest("button");
    if (!isOnAnswer || event.detail === 0 || (settled && event.detail === 1)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  const answer = async (given: Answer) => {
    returnToPrompt();
    setBusy(true);
    await attempt(call("approval.answer", { id: request.id, ...given }));
    setBusy(false);
  };
  const isPermission = request.kind === "permission";
  const title = isPermission ? "Permission" : "Question";
  // The heading already names the tool.
  const text = request.text.startsWith(`${request.tool}: `)
    ? request.text.slice(`${request.tool}: `.length)
    : request.text;
  const Answers = isPermission ? Permission : Question;
  return (
    <fieldset
      class="card"
      ref={card}
      aria-label={title}
      disabled={busy}
      aria-disabled={!settled}
      onClickCapture={dropStrayClick}
    >
      <h3>{isPermission && request.tool ? `${title} · ${request.tool}` : title}</h3>
      <div class="asked">
        <p class="verbatim">{text}</p>
        {isPermission && <Fields input={request.input} except={text} />}
      </div>
      {request.cut && <p class="bad">This request is cut: hive has only a part of it.</p>}
      {request.answerable ? (
        <Answers request={request} answer={answer} />
      ) : (
        <footer>
          <InTerminal pane={request.pane} />
        </footer>
      )}
    </fieldset>
  );
}
