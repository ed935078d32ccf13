import { realpath } from "node:fs/promises";
import { dirname, relative, sep } from "node:path";
import type { Json } from "../base/json";
import { UserError } from "../base/user-error";
import { locateRanges } from "../code/blame";
import { openFolder } from "../git/folder-tree";
import type { SourceTree } from "../git/source-tree";
import { assembleReport } from "../report/assemble";
import {
  type Evidence,
  type FieldChange,
  MASK,
  type Report,
  type ResourceResult,
  type SourceLocation,
} from "../report/types";
import { evidenceAt } from "../scan/publish/evidence";
import type { CallSite } from "./call-site";
import { type Examined, examineStack } from "./diff";
import { loadStacks } from "./load-file";
import { redactProgram } from "./redact";

/** Scans the stacks that a TypeScript or JavaScript file declares. */
export async function scanFile(given: string): Promise<{ report: Report; evidence(): Promise<Evidence> }> {
  const startedAt = new Date().toISOString();
  const file = await realpath(given).catch(() => undefined);
  if (!file) throw new UserError(`There is no file ${given}. Name the file that declares the stack.`, "not-found");
  const { tree } = await openFolder(dirname(file));
  const stacks = await loadStacks(file, given);

  const resources: ResourceResult[] = [];
  const shownFields = new Set<string>();
  for (const { name, stack } of stacks) {
    for (const examined of await examineStack(stack)) {
      resources.push(await resultOf(examined, stacks.length > 1 ? `${name}.` : "", tree));
      if (examined.declaration.builtIn)
        for (const field of examined.declaration.fields.keys()) if (field !== "env") shownFields.add(field);
    }
  }
  const locations = resources
    .flatMap(({ source, changes }) => [source, ...changes.map((change) => change.source)])
    .filter((it) => it !== undefined);
  const report = assembleReport({
    stackName: stacks.map(({ name }) => name).join(", "),
    resources,
    mode: "library",
    startedAt,
    commit: tree.commit,
    commits: (await tree.repository?.commitInfo(locations.flatMap(({ commit }) => commit ?? []))) ?? {},
  });
  return { report, evidence: () => evidenceAt(tree, locations, (_, text) => redactProgram(text, shownFields)) };
}

async function resultOf(examined: Examined, prefix: string, tree: SourceTree): Promise<ResourceResult> {
  const { prop, builder, declaration, status, reason, failed, compared, unread, cloud } = examined;
  const locate = async (site: CallSite | undefined): Promise<SourceLocation | undefined> => {
    const file = site && tree.realPath(relative(tree.folder!, site.path).split(sep).join("/"));
    return file ? (await locateRanges(tree, [{ file, line: site.line }]))[0] : undefined;
  };
  const changes = examined.changes.map(async ({ field, declared, live, sensitive }): Promise<FieldChange> => {
    const source = await locate(declaration.fields.get(field)?.site ?? declaration.site);
    const shown = (value: unknown) => (sensitive ? MASK : asJson(value));
    // There is no state, so the code stands in for it.
    return {
      field,
      declared: shown(declared),
      state: shown(declared),
      live: shown(live),
      cause: "cloud",
      sensitive,
      source,
      origin: source,
    };
  });
  return {
    address: prefix + prop,
    type: declaration.builtIn?.readers[0]!.type ?? builder.constructor.name,
    name: builder.name,
    ...cloud,
    status,
    reason: unread && status !== "unchecked" ? undefined : reason,
    failed,
    changes: await Promise.all(changes),
    compared,
    unread,
    source: status === "in-sync" ? undefined : await locate(declaration.site),
  };
}

function asJson(value: unknown): Json {
  return JSON.parse(
    JSON.stringify(value ?? null, (_, item: unknown) => (typeof item === "bigint" ? String(item) : item)) ?? "null",
  ) as Json;
}
