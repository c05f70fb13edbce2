import { useMemo } from "preact/hooks";
import { Copy } from "./Copy";
import { coloured } from "./syntax";

export function Code({ text, language = "" }: { text: string; language?: string }) {
  const drawn = useMemo(() => coloured(text, language), [text, language]);
  return (
    <div class="code">
      <pre>
        <code>{drawn}</code>
      </pre>
      <Copy text={text} />
    </div>
  );
}
