import { KEYS } from "./state/keys";
import { Dialog } from "./ui/Dialog";

export function Keys({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keyboard" onClose={onClose}>
      <dl class="facts">
        {KEYS.map(([keys, meaning]) => (
          <>
            <dt>
              {keys.split("  ").map((key) => (
                <kbd>{key}</kbd>
              ))}
            </dt>
            <dd>{meaning}</dd>
          </>
        ))}
      </dl>
      <p class="muted">Letters work outside the prompt box. In the terminal, only the flip is hive's.</p>
    </Dialog>
  );
}
