import { describeLocation, hasLocking } from "../../backends/location";
import { UserError, isUserError } from "../../base/user-error";
import { cloudOf } from "../../clouds";
import type { Stack, StackCode } from "../../stack/types";
import { blockAddress, parseAddress } from "../../terraform/address";
import { Halt, type Run } from "../execute/run";
import type { Plan } from "../plan/schema";
import { runConftest } from "./conftest";
import { combinePolicies, readPolicyFiles } from "./file";
import { covers, frozenUntil, type PolicyRules } from "./rules";

export interface Verdict {
  /** The plan may go on only when there are none. */
  blockers: string[];
  warnings: string[];
}

/** Runs when a plan is made and again just before it executes. A policy that cannot run blocks. */
export async function checkPolicy(plan: Plan, stack: Stack, now = new Date()): Promise<Verdict> {
  const verdict: Verdict = { blockers: [], warnings: [] };
  try {
    const code = await stack.code("deployed");
    const sources = code ? readPolicyFiles(code.configuration.tree, code.configuration.dir) : [];
    const own = stack.policies && combinePolicies(stack.policies);
    const allowUnlocked = own ? own.allowUnlocked : sources.some(({ rules }) => rules.allowUnlocked);
    if (own) sources.push({ file: "Suture's settings", rules: own });
    for (const { file, rules } of sources) verdict.blockers.push(...brokenRules(plan, rules, file, now));
    if (code) verdict.blockers.push(...(await preventedDestroys(plan, code)));

    const writesState = plan.operation.type === "state" || plan.operation.type === "terraform";
    if (writesState && !hasLocking(stack.source.location)) {
      const risk = `${describeLocation(stack.source.location)} has no lock, so a running apply could overwrite this.`;
      const way = own ? "have an admin allow it in the stack's settings" : "set allowUnlocked in .suture.yml";
      if (allowUnlocked) verdict.warnings.push(risk);
      else verdict.blockers.push(`${risk} Configure the backend's lock (use_lockfile, lock_address), or ${way}.`);
    }

    const rego = sources.flatMap(({ rules }) => rules.rego ?? []);
    if (rego.length === 0) return verdict;
    if (!code) throw new UserError("the stack has Rego policies and no repository to read them from.");
    const { excerpts: _, patch: __, ...input } = plan;
    const { denials, warnings } = await runConftest(code.configuration.tree, rego, input);
    verdict.blockers.push(...denials.map((message) => `A Rego policy denies it: ${message}`));
    verdict.warnings.push(...warnings);
  } catch (error) {
    if (!isUserError(error)) throw error;
    verdict.blockers.push(`The policy could not run: ${error.message}`);
  }
  return verdict;
}

export async function enforcePolicy(run: Run): Promise<void> {
  await run.step("policy", "Check the policy");
  const { blockers } = await checkPolicy(run.plan, run.stack);
  if (blockers.length > 0) throw new Halt("blocked", `Blocked by policy. ${blockers.join(" ")}`, true);
}

function brokenRules(plan: Plan, rules: PolicyRules, file: string, now: Date): string[] {
  const protections = plan.subjects.flatMap(({ address, type, crn }) => {
    const names = [address, blockAddress(parseAddress(address)), ...(crn ? [crn] : [])];
    const pattern = rules.protected?.find((candidate) => names.some((name) => covers(candidate, name)));
    if (pattern) return [`${address} is protected by "${pattern}" in ${file}.`];
    const cloud = crn ? undefined : cloudOf(type);
    const unsure =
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
      ("resource" in presence ? presence.resource : undefined) ??
      guarded.find((other) => blockAddress(parseAddress(other.address)) === block);
    if (!resource?.preventDestroy) return [];
    return [
      `${address} has prevent_destroy (${resource.block.file}:${resource.block.line}). Remove that setting first.`,
    ];
  });
}
