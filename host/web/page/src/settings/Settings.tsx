import { mayAct } from "../uhp/link";
import { Agents } from "./Agents";
import { Browser } from "./Browser";

export function Settings() {
  return (
    <div class="sheet">
      <header>
        <h1>Settings</h1>
      </header>
      {mayAct.value && <Agents />}
      <Browser />
      <a class="muted" href="/licences.txt" target="_blank" rel="noopener">
        Third-party licences
      </a>
    </div>
  );
}
