import { baseName } from "../ui/format";

/** How a prompt names a picture that this page uploaded. */
export const UPLOADED = /@?"?\/[^\s"]*\/pictures\/[0-9a-f]{32}\.(?:png|jpeg|gif|webp)"?/g;

export function Picture({ path }: { path: string }) {
  const address = `/pictures/${encodeURIComponent(baseName(path).replace('"', ""))}`;
  return (
    <a class="picture" href={address} target="_blank" rel="noopener">
      <img src={address} alt="Attached picture" />
    </a>
  );
}
