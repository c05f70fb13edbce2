import type { ITheme } from "@xterm/xterm";

const NAMES = ["Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"];

const DARK = {
  foreground: "#e7e4de",
  background: "#191816",
  ansi: `#2b2926 #f0776c #7cc68b #e5b455 #7aaef0 #c79af0 #6cc5cc #cfcbc3
    #7d786f #ff968c #9adca7 #f5cd7a #9cc4fa #dab6fa #8fdbe0 #ffffff`.split(/\s+/),
};

const LIGHT = {
  foreground: "#26231e",
  background: "#fdfcfa",
  ansi: `#26231e #b8332a #23753a #8a5d00 #1f5fb5 #7d3fb5 #0f7078 #b5b0a6
    #6b665d #d1483e #2e8c48 #a36f05 #3576d1 #9657cf #198791 #ffffff`.split(/\s+/),
};

export function themeOf(dark: boolean): ITheme {
  const { foreground, background, ansi } = dark ? DARK : LIGHT;
  const named = NAMES.flatMap((name, index) => [
    [name.toLowerCase(), ansi[index]],
    [`bright${name}`, ansi[index + 8]],
  ]);
  return {
    foreground,
    background,
    cursor: foreground,
    selectionBackground: "#d9930d55",
    ...Object.fromEntries(named),
  };
}

/** For programs that ask the terminal for its colours to choose a light or a dark theme. */
export function paletteOf(dark: boolean) {
  const { foreground, background, ansi } = dark ? DARK : LIGHT;
  const rgb = (colour: string) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return { foreground: rgb(foreground), background: rgb(background), ansi: ansi.map(rgb) };
}
