import { paneAddress } from "../state/addresses";

export function InTerminal({ pane }: { pane: string }) {
  return (
    <a class="button primary" href={paneAddress(pane, "terminal")}>
      Answer in the terminal
    </a>
  );
}
