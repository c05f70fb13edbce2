import { notifies, setNotifies } from "../state/attention";
import { hasPush } from "../state/push";
import { type Theme, theme } from "../state/theme";
import { Segments } from "../ui/Segments";

export function Browser() {
  return (
    <section aria-label="This browser">
      <h2>This browser</h2>
      <ul class="list">
        <li class="row">
          <span class="grow">Theme</span>
          <Segments<Theme>
            label="Theme"
            value={theme.value}
            choices={[
              ["system", "System"],
              ["light", "Light"],
              ["dark", "Dark"],
            ]}
            onChange={(value) => (theme.value = value)}
          />
        </li>
        <li class="row">
          <span class="lines">
            Notify me when an agent asks, fails or finishes
            {notifies.value && (
              <small>{hasPush.value ? "Also while the page is closed" : "Only while the page is open"}</small>
            )}
          </span>
          <button onClick={() => void setNotifies(!notifies.value)}>
            {notifies.value ? "Turn off" : "Turn on"}
          </button>
        </li>
      </ul>
    </section>
  );
}
