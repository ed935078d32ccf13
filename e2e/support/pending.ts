import { expect } from "vitest";

/** What real Terraform would do next, as `action address`. Read from the plan's own output, to spare a `show`. */
export async function pending(terraform, ...flags: string[]): Promise<string[]> {
  const output = await terraform.exec("plan", "-json", ...flags);
  const messages = output.trim().split("\n").map(JSON.parse);
  expect(messages.map(({ type }) => type)).toContain("change_summary");
  return messages
    .filter(({ type, change }) => type === "planned_change" && !["noop", "move"].includes(change.action))
    .map(({ change }) => change)
    .sort((a, b) => a.resource.addr.localeCompare(b.resource.addr))
    .map(({ action, importing, resource }) =>
      action === "import" ? `import no-op ${resource.addr}` : `${importing ? "import " : ""}${action} ${resource.addr}`,
    );
}
