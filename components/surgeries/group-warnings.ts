export interface WarningGroup {
  text: string;
  /** The resources that it is about. Empty for a warning about the whole plan. */
  addresses: string[];
}

/** A plan of many resources starts each warning with "ADDRESS: ". Those that then say the same become one. */
export function groupWarnings(warnings: string[], addresses: string[]): WarningGroup[] {
  const groups = new Map<string, WarningGroup>();
  for (const warning of warnings) {
    const address = addresses.find((each) => warning.startsWith(`${each}: `));
    const text = address ? warning.slice(address.length + 2) : warning;
    const group = groups.get(text) ?? { text, addresses: [] };
    if (address) group.addresses.push(address);
    groups.set(text, group);
  }
  return [...groups.values()];
}
