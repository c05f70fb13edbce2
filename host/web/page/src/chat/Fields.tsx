function shown(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value, null, 2);
}

/** A tool's input, a row for each field. One that only repeats `except` is left out. */
export function Fields({ input, except }: { input: unknown; except?: string }) {
  if (input === null || input === undefined || input === "") return null;
  const fields =
    typeof input === "object" && !Array.isArray(input) ? Object.entries(input) : [["input", input]];
  const rows = fields.filter(([, value]) => value !== except);
  if (rows.length === 0) return null;
  return (
    <dl class="facts fields">
      {rows.map(([name, value]) => (
        <>
          <dt>{name}</dt>
          <dd class="verbatim">{shown(value)}</dd>
        </>
      ))}
    </dl>
  );
}
