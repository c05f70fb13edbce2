import { Overview } from "./overview/Overview";
import { Sidebar } from "./overview/Sidebar";
import { Start } from "./overview/Start";
import { PaneView } from "./pane/PaneView";
import { Settings } from "./settings/Settings";
import { KEYS, overlay } from "./state/keys";
import { route } from "./state/route";
import { dismiss, toasts } from "./state/toasts";
import { connect, link, linkFault } from "./uhp/link";
import { Confirmation, Dialog } from "./ui/Dialog";
import { GlyphButton } from "./ui/Glyph";
import { Usage } from "./usage/Usage";

function Connection() {
  if (link.value === "up" || link.value === "connecting") return null;
  const text = {
    lost: linkFault.value || "The connection to hive is lost. Trying again…",
    stopped: "The daemon was stopped.",
    refused: "This page is no longer signed in. Open the address that hive web printed.",
  }[link.value];
  return (
    <div class="banner" role="status">
      {text}
      {link.value === "stopped" && <button onClick={() => connect(true)}>Start it</button>}
    </div>
  );
}

function Keys({ onClose }: { onClose: () => void }) {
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

const closeOverlay = () => (overlay.value = undefined);

export function App() {
  const here = route.value;
  return (
    <div class="app" data-page={here.page}>
      <Sidebar />
      <main>
        <Connection />
        {here.page === "pane" && <PaneView key={here.pane} id={here.pane} view={here.view} />}
        {here.page === "overview" && <Overview />}
        {here.page === "usage" && <Usage />}
        {here.page === "settings" && <Settings />}
      </main>
      {overlay.value === "start" && <Start onClose={closeOverlay} />}
      {overlay.value === "keys" && <Keys onClose={closeOverlay} />}
      <Confirmation />
      <div class="toasts">
        {toasts.value.map((text) => (
          <div key={text} class="toast" role="alert">
            <span class="verbatim">{text}</span>
            <GlyphButton name="close" label="Dismiss" onClick={() => dismiss(text)} />
          </div>
        ))}
      </div>
    </div>
  );
}
