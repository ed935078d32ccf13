import { declaredIn } from "../../code/hcl/presence";
import { describeLocation, hasLocking } from "../../backends/location";
import { UserError, isUserError } from "../../base/user-error";
import { moduleOf } from "../../clouds";
import type { Stack, StackCode } from "../../stack/types";
import { blockAddress, parseAddress } from "../../terraform/address";
import { Halt, type Run } from "../execute/run";
import type { Plan, Subject } from "../plan/schema";
import { runConftest } from "./conftest";
import { combinePolicies, readPolicyFiles } from "./file";
import { reachedBy, subjectsReached } from "./reach";
import { covers, frozenUntil, type PolicyRules } from "./rules";

export interface Verdict {
  /** The plan may go on only when there are none. */
  blockers: string[];
  warnings: string[];
}

/** All that one stack's policy says, apart from what the clock and the server's settings decide. */
export interface PolicyReading extends Verdict {
  /** Another stack that the edit reaches. Absent for the plan's own. */
  stack?: string;
  subjects: Pick<Subject, "address" | "type" | "crn">[];
  files: { file: string; rules: PolicyRules }[];
}

export interface Judged extends Verdict {
  stack?: string;
}

/** Runs when a plan is made and again just before it executes. A policy that cannot run blocks. */
export async function checkPolicy(plan: Plan, stack: Stack, now = new Date()): Promise<Verdict> {
  const readings = await readPolicies(plan, stack);
  const verdicts = readings.map(({ reading, policies }) => judge(reading, policies, now));
  // On a server, whoever reads the outcome may not be allowed to know the other stacks.
  return joinVerdicts(verdicts, () => !stack.policies);
}

/** The first is the plan's own stack's. Another's words are given only where `mayName` allows. */
export function joinVerdicts([own, ...others]: Judged[], mayName: (stack: string) => boolean): Verdict {
  const gather = (list: keyof Verdict, nameless: string[]): string[] => {
    const theirs = others.flatMap(({ stack = "", [list]: all }) =>
      all
        .filter((text) => !own![list].includes(text))
        .flatMap((text) => (mayName(stack) ? [`${stack}: ${text}`] : nameless)),
    );
    return [...new Set([...own![list], ...theirs])];
  };
  return {
    blockers: gather("blockers", ["The policy of another stack that the edit reaches does not allow it."]),
    warnings: gather("warnings", []),
  };
}

export function judge(reading: PolicyReading, policies: Stack["policies"], now: Date): Judged {
  const { stack, subjects, files, blockers, warnings } = reading;
  try {
    const sources = policies ? [...files, { file: "Suture's settings", rules: combinePolicies(policies) }] : files;
    const broken = sources.flatMap(({ file, rules }) => brokenRules(subjects, rules, file, now));
    return { stack, blockers: [...broken, ...blockers], warnings };
  } catch (error) {
    return { stack, blockers: [...new Set([...blockers, couldNotRun(error)])], warnings };
  }
}

/** Of the plan's own stack, then of each that its edit reaches. */
export async function readPolicies(
  plan: Plan,
  stack: Stack,
): Promise<{ reading: PolicyReading; policies: Stack["policies"] }[]> {
  const subjects = [...plan.subjects, ...(await subjectsReached(plan, plan.stackName, stack))];
  const all = [{ reading: await readPolicy({ ...plan, subjects }, stack), policies: stack.policies }];
  const names = reachedBy(plan);
  const neighbours = names.length > 0 ? await stack.neighbours() : [];
  for (const name of names) {
    const neighbour = neighbours.find((other) => other.name === name);
    let other: Stack | undefined;
    let reading: PolicyReading;
    try {
      other = await neighbour?.open?.();
      const theirs = { ...plan, stackName: name, subjects: await subjectsReached(plan, name, other) };
      // A root that is no stack has only the repository's policy files.
      reading = await (other
        ? readPolicy(theirs, other)
        : readPolicy(theirs, { ...stack, policies: undefined }, neighbour?.dir ?? name));
    } catch (error) {
      reading = { subjects: [], files: [], blockers: [couldNotRun(error)], warnings: [] };
    } finally {
      other?.close();
    }
    all.push({ reading: { ...reading, stack: name }, policies: other?.policies });
  }
  return all;
}

async function readPolicy(plan: Plan, stack: Stack, dir?: string): Promise<PolicyReading> {
  const subjects = plan.subjects.map(({ address, type, crn }) => ({ address, type, crn }));
  const reading: PolicyReading = { subjects, files: [], blockers: [], warnings: [] };
  try {
    const code = await stack.code("deployed");
    if (code) reading.files = readPolicyFiles(code.configuration.tree, dir ?? code.configuration.dir);
    const own = stack.policies && combinePolicies(stack.policies);
    const allowUnlocked = own ? own.allowUnlocked : reading.files.some(({ rules }) => rules.allowUnlocked);
    if (code) reading.blockers.push(...(await preventedDestroys(plan, code)));

    const writesState = plan.operation.type === "state" || plan.operation.type === "terraform";
    if (writesState && !hasLocking(stack.source.location)) {
      const risk = `${describeLocation(stack.source.location)} has no lock, so a running apply could overwrite this.`;
      const way = own ? "have an admin allow it in the stack's settings" : "set allowUnlocked in .suture.yml";
      if (allowUnlocked) reading.warnings.push(risk);
      else reading.blockers.push(`${risk} Configure the backend's lock (use_lockfile, lock_address), or ${way}.`);
    }

    const rego = [...reading.files.flatMap(({ rules }) => rules.rego ?? []), ...(own?.rego ?? [])];
    if (rego.length === 0) return reading;
    if (!code) throw new UserError("the stack has Rego policies and no repository to read them from.");
    const { excerpts: _, patch: __, ...input } = plan;
    const { denials, warnings } = await runConftest(code.configuration.tree, rego, input);
    reading.blockers.push(...denials.map((message) => `A Rego policy denies it: ${message}`));
    reading.warnings.push(...warnings);
  } catch (error) {
    reading.blockers.push(couldNotRun(error));
  }
  return reading;
}

function couldNotRun(error: unknown): string {
  if (!isUserError(error)) throw error;
  return `The policy could not run: ${error.message}`;
}

export async function enforcePolicy(run: Run): Promise<void> {
  await run.step("policy", "Check the policy");
  const { blockers } = await checkPolicy(run.plan, run.stack);
  if (blockers.length > 0) throw new Halt("blocked", `Blocked by policy. ${blockers.join(" ")}`, true);
}

function brokenRules(subjects: PolicyReading["subjects"], rules: PolicyRules, file: string, now: Date): string[] {
  const protections = subjects.flatMap(({ address, type, crn }) => {
    const names = [address, blockAddress(parseAddress(address)), ...(crn ? [crn] : [])];
    const { cloud, hasCaselessIds } = moduleOf(type) ?? {};
    // Such a CRN is in lower case, and a pattern may be copied from the cloud's console.
    const coversCaseless = (candidate: string) => crn && hasCaselessIds && covers(candidate.toLowerCase(), crn);
    const pattern = rules.protected?.find(
      (candidate) => names.some((name) => covers(candidate, name)) || coversCaseless(candidate),
    );
    if (pattern) return [`${address} is protected by "${pattern}" in ${file}.`];
    const unsure =
      !crn &&
      cloud &&
      rules.protected?.find((candidate) => candidate.startsWith(`crn:${cloud}`) || candidate.startsWith("crn:*"));
    return unsure ? [`The CRN of ${address} is not known, so "${unsure}" in ${file} may protect it.`] : [];
  });
  const freezes = (rules.freeze ?? []).flatMap((window) => {
    const until = frozenUntil(window, now)?.toISOString().replace(".000", "");
    return until ? [`Changes are frozen until ${until} by ${file}${window.reason ? ` (${window.reason})` : ""}.`] : [];
  });
  return [...protections, ...freezes];
}

/** Forgetting counts too: Terraform would then replace the resource that the setting is there to keep. */
async function preventedDestroys(plan: Plan, code: StackCode): Promise<string[]> {
  const lost = plan.subjects.filter(({ action }) => ["forget", "delete", "replace"].includes(action));
  if (lost.length === 0) return [];
  const evaluation = await code.configuration.evaluate(code);
  const guarded = [...evaluation.resources.values()].filter((resource) => resource.preventDestroy);
  return lost.flatMap(({ address }) => {
    const presence = evaluation.find(address);
    const block = blockAddress(parseAddress(address));
    const resource =
      declaredIn(presence) ?? guarded.find((other) => blockAddress(parseAddress(other.address)) === block);
    if (!resource?.preventDestroy) return [];
    return [
      `${address} has prevent_destroy (${resource.block.file}:${resource.block.line}). Remove that setting first.`,
    ];
  });
}
