import { connect, link, linkFault, mayAct } from "./uhp/link";

export function Connection() {
  if (link.value === "up" || link.value === "connecting") return null;
  const text = {
    lost: linkFault.value || "The connection to hive is lost. Trying again…",
    stopped: "The daemon was stopped.",
    refused: "This browser is not signed in any more.",
  }[link.value];
  return (
    <div class="banner" role="status">
      {text}
      {link.value === "refused" && <a href="/?pair=">Sign in</a>}
      {link.value === "stopped" && mayAct.value && <button onClick={() => connect(true)}>Start it</button>}
    </div>
  );
}
