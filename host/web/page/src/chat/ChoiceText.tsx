import type { ApprovalChoice } from "../uhp/types";

export function ChoiceText({ choice: { label, description } }: { choice: ApprovalChoice }) {
  return (
    <span class="lines">
      {label}
      {description && <small>{description}</small>}
    </span>
  );
}
