/** An account's inventory and a repository's audit are stored as stacks. These say what they are. */
const KINDS: Record<string, { prefix: string; title: string; many: string; about: string }> = {
  pipeline: {
    prefix: "pipeline/",
    title: "Pipeline audit of",
    many: "Pipeline audits",
    about: "Where this repository’s CI could apply something that nobody reviewed.",
  },
  inventory: {
    prefix: "unmanaged/",
    title: "Unmanaged in",
    many: "Unmanaged inventories",
    about: "Resources that are in the account, and in no registered state.",
  },
};

export function stackTitle({ name, kind = "" }: { name: string; kind?: string }): string {
  const known = KINDS[kind];
  if (!known) return name;
  return `${known.title} ${name.startsWith(known.prefix) ? name.slice(known.prefix.length) : name}`;
}

/** For a finding, a scan or whatever else names its stack. */
export function stackTitleOf({ stackName, stackKind }: { stackName: string; stackKind?: string }): string {
  return stackTitle({ name: stackName, kind: stackKind });
}

export function aboutKind(kind: string): string | undefined {
  return KINDS[kind]?.about;
}

export function kindsLabel(kinds: string[]): string {
  return [...new Set(kinds.map((kind) => KINDS[kind]?.many ?? "Stacks"))].join(", ");
}
