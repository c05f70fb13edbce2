import { useState } from "preact/hooks";
import { attempt } from "../state/toasts";
import { GlyphButton } from "../ui/GlyphButton";

export function Copy({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return <GlyphButton name={copied ? "check" : "copy"} label="Copy" onClick={() => void attempt(copy())} />;
}
