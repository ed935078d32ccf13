/** What Suture's own calls read and revert, as `suture coverage` prints it. */
import { UserError } from "../base/user-error";
import type { Field } from "../drift/field";
import { type Kind, kindOf, KINDS, PARENTS } from ".";

type Part = (typeof PARENTS)[number]["parts"][number];

const LEGEND = `A quick scan compares the fields below, and no others. A full scan compares every field of every type.
Every scan looks for the parts below, and reports those that no code declares.

  (no revert)  Suture's own calls never revert it. The provider can, unless that takes a replacement.
  (secret)     It is shown as changed, without the value.
  (if set)     The cloud moves it by itself, so it is drift only where the code sets it.`;

function fieldText({ name, fixed, sensitive, volatile }: Field): string {
  const marks = [fixed && "no revert", sensitive && "secret", volatile && "if set"].filter(Boolean);
  return marks.length > 0 ? `${name} (${marks.join(", ")})` : name;
}

function kindRows(kind: Kind): [string, string | undefined][] {
  const isListed = Boolean(kind.inventory || kind.within || kind.crnType);
  return [
    ["Compares", kind.fields.map(fieldText).join(", ") || "only that it exists"],
    ["Leaves out", kind.notCompared],
    ["If unmanaged", [isListed && "listed", kind.adopt && "adopted without a provider"].filter(Boolean).join(", ")],
    ["To scan", kind.permissions.read.join(", ")],
    ["To revert", kind.permissions.write?.join(", ")],
  ];
}

function partText(type: string, { name, owner, permissions = [], removal }: Part): string {
  const isReverted = removal || kindOf(type)?.fields.some((field) => field.name === name && !field.fixed);
  const needs = permissions.length > 0 ? `; needs ${permissions.join(", ")}` : "";
  return `${name}${isReverted ? "" : " (no revert)"}, declared by ${owner}${needs}`;
}

/** Describes each type whose name contains `word`. */
export function describeCoverage(word = ""): string {
  const types = [...new Set([...KINDS, ...PARENTS].map(({ type }) => type))].sort();
  const sections = types.flatMap((type) => {
    const kind = KINDS.find((each) => each.type === type);
    const parent = PARENTS.find((each) => each.type === type);
    const names = [...new Set([type, ...(kind?.aliases ?? []), ...(parent?.aliases ?? [])])];
    if (!names.some((name) => name.includes(word))) return [];
    const parts = (parent?.parts ?? []).map((part) => ["Part", partText(type, part)] as const);
    const rows = [...(kind ? kindRows(kind) : []), ...parts].filter(([, text]) => text);
    return [names.join(", "), ...rows.map(([label, text]) => `  ${label.padEnd(14)}${text}`)].join("\n");
  });
  if (sections.length === 0) {
    throw new UserError(`A quick scan reads no type with "${word}" in its name. A full scan reads every type.`);
  }
  return [LEGEND, ...sections].join("\n\n");
}
