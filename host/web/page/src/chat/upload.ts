import { api } from "../uhp/link";

/** Gives the path at which the server has stored the picture. */
export async function upload(file: File): Promise<string> {
  const response = await fetch(api("pictures"), { method: "POST", body: file }).catch(() => {
    throw new Error(`${file.name} was not uploaded. It may be too large.`);
  });
  if (!response.ok) throw new Error(`${file.name}: ${await response.text()}`);
  return ((await response.json()) as { path: string }).path;
}
