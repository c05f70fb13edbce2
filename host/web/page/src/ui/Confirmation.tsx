import { asked } from "./confirm";
import { Dialog } from "./Dialog";

export function Confirmation() {
  if (!asked.value) return null;
  const { title, text, action, settle } = asked.value;
  const answer = (agreed: boolean) => () => {
    asked.value = undefined;
    settle(agreed);
  };
  return (
    <Dialog title={title} onClose={answer(false)}>
      <p class="verbatim">{text}</p>
      <footer>
        <button autofocus onClick={answer(false)}>
          Cancel
        </button>
        {/* The second half of a double click may land here, on what the first half opened. */}
        <button class="primary" onClick={({ detail }) => detail <= 1 && answer(true)()}>
          {action}
        </button>
      </footer>
    </Dialog>
  );
}
