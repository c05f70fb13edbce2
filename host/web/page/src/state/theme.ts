import { computed, effect, signal } from "@preact/signals";

export type Theme = "system" | "light" | "dark";

const query = matchMedia("(prefers-color-scheme: dark)");
const systemIsDark = signal(query.matches);
query.addEventListener("change", () => (systemIsDark.value = query.matches));

export const theme = signal((localStorage.getItem("theme") ?? "system") as Theme);
export const isDark = computed(() =>
  theme.value === "system" ? systemIsDark.value : theme.value === "dark",
);

effect(() => {
  localStorage.setItem("theme", theme.value);
  document.documentElement.dataset.theme = theme.value;
});

/** On a touch screen, taking the focus raises a keyboard, and Enter must make a new line. */
export const isTouch = matchMedia("(pointer: coarse)").matches;
