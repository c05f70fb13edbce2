import { refreshRegistry } from "../state/hive";
import { attempt } from "../state/toasts";
import { call, place } from "../uhp/link";
import type { RegistryConfigure } from "../uhp/types";

export async function configure(changes: RegistryConfigure): Promise<void> {
  await attempt(call("registry.configure", { ...changes, cwd: place.value.cwd }));
  // After a refusal too, so that the controls show what holds.
  refreshRegistry();
}
