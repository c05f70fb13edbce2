import { Changes } from "./changes/Changes";
import { Connection } from "./Connection";
import { Keys } from "./Keys";
import { Overview } from "./overview/Overview";
import { Sidebar } from "./overview/Sidebar";
import { Start } from "./overview/Start";
import { PaneView } from "./pane/PaneView";
import { Settings } from "./settings/Settings";
import { overlay } from "./state/keys";
import { route } from "./state/route";
import { dismiss, toasts } from "./state/toasts";
import { Tasks } from "./tasks/Tasks";
import { Confirmation } from "./ui/Confirmation";
import { GlyphButton } from "./ui/GlyphButton";
import { Usage } from "./usage/Usage";

const closeOverlay = () => (overlay.value = undefined);

export function App() {
  const here = route.value;
  return (
    <div class="app" data-page={here.page}>
      <Sidebar />
      <main>
        <Connection />
        {here.page === "pane" && <PaneView key={here.pane} id={here.pane} view={here.view} />}
        {here.page === "changes" && <Changes key={here.pane} id={here.pane} />}
        {here.page === "tasks" && <Tasks />}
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
