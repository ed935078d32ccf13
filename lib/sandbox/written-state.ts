import { randomUUID } from "node:crypto";

/** A state that no apply made. Each resource is named by its `name`. */
export function writtenState(provider: string, byType: Record<string, { name: string }>): string {
  const resources = Object.entries(byType).map(([type, attributes]) => ({
    mode: "managed",
    type,
    name: attributes.name,
    provider: `provider["registry.opentofu.org/${provider}"]`,
    instances: [{ schema_version: 0, attributes }],
  }));
  const state = { version: 4, terraform_version: "1.11.5", serial: 1, lineage: randomUUID(), outputs: {}, resources };
  return JSON.stringify(state);
}
