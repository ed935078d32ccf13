export type FormValues = Record<string, unknown>;

export function splitList(text: string): string[] {
  return text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

/** Leaves out what was left blank, and any group that is then empty, so that the server's defaults apply. */
export function withoutBlanks(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutBlanks).filter((item) => item !== undefined);
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value)
    .map(([key, item]) => [key, withoutBlanks(item)])
    .filter(([, item]) => item !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** The control for a path of the input: its own, that of the list it is in, or the first of its group. */
export function controlFor(path: string, names: string[]): string | undefined {
  return (
    names.find((name) => path === name || path.startsWith(`${name}.`)) ??
    names.find((name) => name.startsWith(`${path}.`))
  );
}
