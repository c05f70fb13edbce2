import { effect } from "@preact/signals";
import { FitAddon } from "@xterm/addon-fit";
import { Terminal as Xterm } from "@xterm/xterm";
import { useEffect, useRef } from "preact/hooks";
import { hasFocus } from "../state/attention";
import { show } from "../state/route";
import { isDark, isTouch } from "../state/theme";
import { complain } from "../state/toasts";
import { epoch, openSocket } from "../uhp/link";
import { paletteOf, themeOf } from "./colours";
import { allowTerminalStyles, dropUnusedStyles } from "./styles";

/** Keys that a phone's keyboard lacks. */
const TOUCH_KEYS = {
  Esc: "\x1b",
  Tab: "\t",
  "^C": "\x03",
  "←": "D",
  "↓": "B",
  "↑": "A",
  "→": "C",
  "⏎": "\r",
};

function attach(terminal: Xterm, pane: string): () => void {
  const socket = openSocket("terminal", { pane, columns: `${terminal.cols}`, rows: `${terminal.rows}` });
  socket.binaryType = "arraybuffer";
  const early: (string | Uint8Array<ArrayBuffer>)[] = [];
  const send = (message: (typeof early)[number]) => {
    if (socket.readyState === WebSocket.CONNECTING) early.push(message);
    else if (socket.readyState === WebSocket.OPEN) socket.send(message);
  };
  socket.addEventListener("open", () => early.splice(0).forEach(send));
  socket.addEventListener("message", ({ data }) => {
    if (typeof data !== "string") return terminal.write(new Uint8Array(data));
    const { error }: { error?: { message: string } } = JSON.parse(data);
    if (error) complain(error.message);
  });
  terminal.onData((text) => send(new TextEncoder().encode(text)));
  // An agent that is started by hand must not turn the terminal into a chat under the person's fingers.
  const firstKey = terminal.onKey(() => {
    firstKey.dispose();
    show(pane, "terminal");
  });
  terminal.onBinary((text) => send(Uint8Array.from(text, (character) => character.charCodeAt(0))));
  terminal.onResize(({ cols, rows }) => send(JSON.stringify({ resize: { columns: cols, rows } })));
  const stopTheming = effect(() => {
    terminal.options.theme = themeOf(isDark.value);
    send(JSON.stringify({ palette: paletteOf(isDark.value) }));
  });
  // A terminal in a window that nobody looks at must not silence its notifications.
  const stopTelling = effect(() => send(JSON.stringify({ watching: hasFocus.value })));
  return () => {
    stopTheming();
    stopTelling();
    socket.close();
  };
}

/** `life` changes when the pane's program is started again. */
export function Terminal({ pane, life }: { pane: string; life: number }) {
  const frame = useRef<HTMLDivElement>(null);
  const current = useRef<Xterm>(null);
  useEffect(() => {
    if (!frame.current) return;
    allowTerminalStyles();
    const terminal = (current.current = new Xterm({
      fontFamily: getComputedStyle(frame.current).fontFamily,
      fontSize: innerWidth < 600 ? 12 : 14,
      scrollback: 10_000,
      minimumContrastRatio: 3,
    }));
    const fit = new FitAddon();
    terminal.loadAddon(fit);
    terminal.open(frame.current);
    fit.fit();
    if (!isTouch) terminal.focus();
    const detach = attach(terminal, pane);
    const resizes = new ResizeObserver(() => fit.fit());
    resizes.observe(frame.current);
    return () => {
      resizes.disconnect();
      detach();
      terminal.dispose();
      dropUnusedStyles();
    };
  }, [pane, life, epoch.value]);

  const press = (bytes: string) => {
    const arrow = current.current?.modes.applicationCursorKeysMode ? "\x1bO" : "\x1b[";
    current.current?.input(/[A-D]/.test(bytes) ? arrow + bytes : bytes);
  };
  return (
    <div class="terminal-view">
      <div class="terminal-frame" ref={frame} />
      {isTouch && (
        <div class="touch-keys">
          {Object.entries(TOUCH_KEYS).map(([name, bytes]) => (
            <button onPointerDown={(event) => event.preventDefault()} onClick={() => press(bytes)}>
              {name}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
