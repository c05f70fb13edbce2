import { render } from "preact";
import { App } from "./App";
import { watchAttention } from "./state/attention";
import { watchKeys } from "./state/keys";
import { showPlainText } from "./text/showPlain";
import { keepKey, stayConnected } from "./uhp/link";

showPlainText();
keepKey();
stayConnected();
watchAttention();
watchKeys();
// A file that misses the chat must not replace the page.
for (const name of ["dragover", "drop"] as const) {
  addEventListener(name, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
}
render(<App />, document.body);
