import { diffLines } from "diff";
import { stepsOf, withoutKeptItems } from "./preview";
import type { Plan } from "./schema";

/** The preview, for a terminal. */
export function formatPlan(plan: Plan, policyWarnings: string[]): string {
  const { operation } = plan;
  const changes = plan.subjects.flatMap(({ address, action, changes }) => [
    `${address} (${action})`,
    ...changes.map((change) => {
      const { from, to, kept } = withoutKeptItems(change);
      return `  ${change.field}: ${JSON.stringify(from)} → ${JSON.stringify(to)}${kept > 0 ? ` (${kept} more unchanged)` : ""}`;
    }),
  ]);
  const calls = (operation.type === "cloud" ? stepsOf(operation) : []).flatMap(
    ({ summary, through, input, note, isAlways }) => [
      `${summary}${isAlways ? " (even after a failure)" : ""}: ${through}${input ? ` ${JSON.stringify(input)}` : ""}`,
      ...(note ? [`  ${note}`] : []),
    ],
  );
  const diffs = plan.excerpts.flatMap(({ file, line, before, after }) => [
    operation.type === "code" ? `${file}:${line}` : file,
    ...diffLines(before && `${before}\n`, `${after}\n`).flatMap(({ added, removed, value }) =>
      value
        .slice(0, -1)
        .split("\n")
        .map((text) => `${added ? "+" : removed ? "-" : " "} ${text}`),
    ),
  ]);
  const sections: [string, string[]][] = [
    ["Resources", changes],
    ["Left out", (plan.leftOut ?? []).map(({ target, why }) => `${target}: ${why}`)],
    ["Calls", calls],
    ["Edit", diffs],
    ["Also changes", plan.shared.map(describeShared)],
    ["Effects", plan.effects],
    // The code to write is indented, so no line of it can pass for a heading.
    ["Warnings", [...plan.warnings, ...policyWarnings].flatMap((one) => one.trimEnd().split(/\n+(?= {4})/))],
  ];
  const body = sections
    .filter(([, lines]) => lines.length > 0)
    .map(([heading, lines]) => `${heading}:\n${lines.map((line) => `  ${printable(line)}`).join("\n")}`);
  return [printable(`${plan.title} in ${plan.stackName}`), ...body].join("\n\n");
}

export function describeShared({ stack, address, fields }: Plan["shared"][number]): string {
  if (!address) return `${stack}: uses the file, and its inputs are not known well enough to rule a change out`;
  return `${stack}: ${address}${fields.length > 0 ? ` (${fields.join(", ")})` : ""}`;
}

/** A cloud's values must not be able to move the cursor or recolour the preview. */
export function printable(text: string): string {
  return text.replace(/(?!\t)\p{Cc}/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`);
}
