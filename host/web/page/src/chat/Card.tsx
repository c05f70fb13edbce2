// A permission or a question. It never takes the focus, so a key that was meant for the prompt cannot answer it.
import { useRef, useState } from "preact/hooks";
import { attempt } from "../state/toasts";
import { call, hostOf, mayAct } from "../uhp/link";
import type { ApprovalAnswer, ApprovalRequest } from "../uhp/types";
import { Fields } from "./Fields";
import { returnToPrompt } from "./focus";
import { InTerminal } from "./InTerminal";
import { PartAnswers } from "./PartAnswers";
import { PermissionAnswers } from "./PermissionAnswers";
import { QuestionAnswers } from "./QuestionAnswers";
import { useSettled } from "./settled";

type Answer = Omit<ApprovalAnswer, "id">;

export interface AnswersProps {
  request: ApprovalRequest;
  answer: (answer: Answer) => void;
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
    await attempt(call("approval.answer", { id: request.id, ...given }, hostOf(request.pane)));
    setBusy(false);
  };
  const isPermission = request.kind === "permission";
  const hasParts = request.parts.length > 0 && mayAct.value;
  const title = isPermission ? "Permission" : "Question";
  // The heading already names the tool.
  const text = request.text.startsWith(`${request.tool}: `)
    ? request.text.slice(`${request.tool}: `.length)
    : request.text;
  const Answers = isPermission ? PermissionAnswers : hasParts ? PartAnswers : QuestionAnswers;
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
        {!hasParts && <p class="verbatim">{text}</p>}
        {isPermission && <Fields input={request.input} except={text} />}
      </div>
      {request.cut && <p class="bad">This request is cut: hive has only a part of it.</p>}
      {!mayAct.value ? null : request.answerable ? (
        <Answers request={request} answer={answer} />
      ) : (
        <footer>
          <InTerminal pane={request.pane} />
        </footer>
      )}
    </fieldset>
  );
}
