import { confirm } from "../ui/confirm";
import { call } from "../uhp/link";

export async function install(method: "registry.install" | "registry.consent", id: string, catalog: string) {
  const terms = await call("registry.review", { id, catalog });
  const lines = [
    `From ${catalog}, ${terms.signer ? `signed by ${terms.signer}` : "unsigned"}.`,
    ...terms.grants,
    ...terms.widens.map((grant) => `New in this version: ${grant}`),
    terms.replaces && `It replaces the agent from ${terms.replaces}.`,
    ...terms.warnings,
  ];
  const title = `Install ${[terms.label, terms.version].filter(Boolean).join(" ")}?`;
  if (await confirm({ title, text: lines.filter(Boolean).join("\n"), action: "Install" })) {
    await call(method, { id, catalog, digest: terms.digest });
  }
}
