/** Compares a stack with the base's code to find its live changes, and then those resources with the branch's code. */
import { isUserError } from "../base/user-error";
import { declaredIn } from "../code/hcl/presence";
import type { DeclaredResource } from "../code/hcl/types";
import { declaredAttributes } from "../drift/declared";
import { RULES } from "../drift/rules";
import { readerFor } from "../readers/for-depth";
import type { InstanceReading, Reader } from "../readers/types";
import { markOf, readMemory } from "../scan/causes/memory";
import { compare } from "../scan/compare";
import type { ComparedResource, Comparison, ScanOptions } from "../scan/types";
import type { Stack, StackCode } from "../stack/types";
import { affectedAmong } from "./affected";
import type { Branch } from "./branch";
import { type BranchCode, evaluateBranch, folderOnBranch } from "./branch-code";
import { gapsInBase, gapsInBranch } from "./gaps";
import { indirectReplacements } from "./indirect-replacement";
import { type Judged, publishReview } from "./publish";
import { editedArguments, VALUE_SETTINGS, whyNotPlanned, withTrustedProviders } from "./trusted-providers";
import type { NotChecked, StackReview } from "./types";
import { liveChangesOf, pathIn, verdictOnDeleted, verdictsOn } from "./verdict";

export interface ReviewOptions extends Pick<ScanOptions, "withActors" | "onProgress" | "signal"> {
  /** A branch's code never runs, so there is no deep review. */
  depth?: "quick" | "full";
}

/** `stack` is opened from trusted code. What cannot be read is in `notChecked`, and is no rejection. */
export async function reviewStack(stack: Stack, branch: Branch, options: ReviewOptions = {}): Promise<StackReview> {
  try {
    const code = await stack.code("deployed");
    if (!code) return failedReview(stack.name, "The stack has no repository.");
    const dir = folderOnBranch(branch, code.configuration.dir);
    if (!dir) return uncheckedReview(stack.name, { reason: REMOVED });
    const { workspace, variables } = code;
    const conflicted = { base: branch.base, changed: branch.conflicts };
    if ((await affectedAmong(conflicted, [{ dir: code.configuration.dir, workspace, variables }])).length > 0) {
      const reason = `The branch conflicts with its base in ${branch.conflicts.join(", ")}. Merge or rebase it.`;
      return uncheckedReview(stack.name, { reason, failed: true });
    }
    return await reviewCode(stack, code, { branch, dir }, options);
  } catch (error) {
    options.signal?.throwIfAborted();
    if (!isUserError(error)) throw error;
    return failedReview(stack.name, error.message);
  }
}

const REMOVED = "The branch removes this root. That destroys nothing, but no code manages its resources afterwards.";

export function uncheckedReview(stackName: string, gap: NotChecked): StackReview {
  return { stackName, undoes: [], keeps: [], notChecked: [gap] };
}

/** For a stack that could not even be opened. */
export function failedReview(stackName: string, reason: string): StackReview {
  return uncheckedReview(stackName, { reason, failed: true, private: true });
}

async function reviewCode(
  stack: Stack,
  code: StackCode,
  { branch, dir }: { branch: Branch; dir: string },
  { depth = stack.isQuick ? "quick" : "full", ...options }: ReviewOptions,
): Promise<StackReview> {
  // The state arrives while the reader loads. A failure is met where the comparison asks for it.
  stack.snapshot().catch(() => {});
  const reader = await readerFor(stack, depth);
  const first = recording(reader);
  const base = await compare(stack, first.reader, undefined, options);
  let head: BranchCode;
  try {
    head = await evaluateBranch(branch, dir, { code, state: base.state!, evaluation: base.evaluation! });
  } catch (error) {
    if (!isUserError(error)) throw error;
    const reason = `The branch's code could not be read. ${error.message}`;
    return publishReview(base, base.evaluation!, [], [{ reason, failed: true }]);
  }

  const gaps = [...gapsInBranch(code, head), ...gapsInBase(base)];
  const judged = deletedIn(base, stack).map((resource): Judged => ({
    resource,
    verdict: verdictOnDeleted(resource, head.evaluation),
  }));
  const suspects = base.resources.filter((resource) => {
    if (!resource.instance || !isAtRisk(resource, head, first.readings.get(resource.result.address!))) return false;
    const [before, after] = [head.baseline, head.evaluation].map((it) =>
      declaredIn(it.find(resource.instance!.address)),
    );
    const reason = after && whyNotPlanned(resource.instance!, before, after);
    if (reason) judged.push({ resource, verdict: { list: "notChecked", reason } });
    return !reason;
  });
  const second = recording(underBase(reader, code));
  const others = await compareBranch(stack, second.reader, { base, head, suspects }, options.signal);
  const byAddress = new Map(others.map((other) => [other.result.address, other]));
  const whyMayBeReplaced = indirectReplacements(base.resources, head);
  for (const resource of suspects) {
    const { address } = resource.instance!;
    const verdicts = verdictsOn({
      base: resource,
      head: byAddress.get(address)!,
      reading: second.readings.get(address),
      baseline: declaredIn(head.baseline.find(address)),
      evaluations: { baseline: head.baseline, head: head.evaluation },
      others,
      whyMayBeReplaced: whyMayBeReplaced(resource.instance!),
    });
    judged.push(...verdicts.map((verdict) => ({ resource, verdict })));
  }
  return publishReview(base, head.evaluation, judged, gaps);
}

function recording(reader: Reader): { reader: Reader; readings: Map<string, InstanceReading> } {
  const readings = new Map<string, InstanceReading>();
  const read: Reader["read"] = async (request) => {
    const result = await reader.read(request);
    for (const [{ address }, { reading }] of result.reads) readings.set(address, reading);
    return result;
  };
  return { reader: { ...reader, read }, readings };
}

/** The base's code chooses the providers' versions, and nothing that only the branch declares is looked for. */
function underBase(reader: Reader, code: StackCode): Reader {
  return { ...reader, read: async (request) => ({ ...(await reader.read({ ...request, code })), unapplied: [] }) };
}

/** One that the state lacks too may never have been applied, unless an earlier scan saw it there. */
function deletedIn({ resources, state }: Comparison, { memory }: Stack): ComparedResource[] {
  const { applied } = readMemory(memory, state!.lineage);
  const wasApplied = (resource: DeclaredResource): boolean =>
    Object.entries(declaredAttributes(resource, resource.keys([]).keys)).some(([field, value]) =>
      applied.has(markOf(resource.address, field, value!)),
    );
  return resources.filter(
    ({ result, instance, declared }) => result.status === "missing" && (instance || (declared && wasApplied(declared))),
  );
}

/** It has changed outside Terraform: in what the base holds it to, or in something else while the branch edits it. */
function isAtRisk(resource: ComparedResource, head: BranchCode, reading?: InstanceReading): boolean {
  const { instance, ignored, subject } = resource;
  if (liveChangesOf(resource).length > 0) return true;
  const [before, after] = [head.baseline, head.evaluation].map((it) => declaredIn(it.find(instance!.address)));
  if (!subject || !after || reading?.status !== "found") return false;
  if (ignored.some(({ field }) => !after.ignores(pathIn(after, field)))) return true;
  const settings = editedArguments(before?.provider, after.provider);
  if (settings.some((name) => VALUE_SETTINGS.includes(name))) return true;
  const stored = reading.plan?.own?.state ?? subject.state;
  return editedArguments(before, after).some(
    (name) => name in reading.live && !RULES.exact.same(stored[name], reading.live[name]),
  );
}

async function compareBranch(
  stack: Stack,
  reader: Reader,
  { base, head, suspects }: { base: Comparison; head: BranchCode; suspects: ComparedResource[] },
  signal?: AbortSignal,
): Promise<ComparedResource[]> {
  if (suspects.length === 0) return [];
  const evaluation = withTrustedProviders(head.evaluation, base.evaluation!);
  // The base's history has settled the causes, so the branch's is not walked.
  const tree = { ...head.configuration.tree, repository: undefined };
  const code = { configuration: { ...head.configuration, tree, evaluate: async () => evaluation } };
  const scope = { addresses: suspects.map(({ instance }) => instance!.address) };
  return (await compare({ ...stack, code: async () => code }, reader, scope, { signal })).resources;
}
