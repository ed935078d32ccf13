/** Tries the ways to each step of a goal, and keeps the nearest one that evaluation shows to change nothing else. */
import { posix } from "node:path";
import { isUserError } from "../../../../base/user-error";
import { rewritten } from "../../../../code/hcl/edit/rewrite";
import { declaredIn } from "../../../../code/hcl/presence";
import type { Rewrite, Way } from "../../../../code/hcl/rewrite";
import type { DeclaredBody, Evaluation, ValuePath } from "../../../../code/hcl/types";
import { evaluateCode } from "../../../../stack/evaluate";
import type { StackCode } from "../../../../stack/types";
import type { InstanceAddress } from "../../../../terraform/address";
import type { StateInstance } from "../../../../terraform/state";
import type { Planning } from "../../../plan/planning";
import type { CodeChange } from "../change";
import type { Failure } from "../proof/refusal";
import { effectsElsewhere, instanceEffects } from "../shared-effects";
import { withReferences, written } from "../write/live-value";
import { referencesAt } from "../write/references";
import { stuckAt } from "./stuck";
import { distanceOf, stepOf, type Goal, type Step } from "./step";

const MAX_WAYS = 40;
const MAX_SPARED = 3;

export interface Subject {
  planning: Planning;
  code: StackCode;
  instance: StateInstance;
}

/** One version of the code, with the rewrites that led to it. */
export interface Version {
  change: CodeChange;
  evaluation: Evaluation;
  made: Rewrite[];
}

export async function versionOf({ state }: Planning, change: CodeChange, made: Rewrite[] = []): Promise<Version> {
  return { change, evaluation: await evaluateCode(await change.load(change.after), state), made };
}

/** Goes as far as it can. A step that is left may be one that the provider does not miss, so the proof has the last word. */
export async function reach(
  subject: Subject,
  from: Version,
  goal: Goal,
): Promise<{ version: Version; stuck?: Failure }> {
  const edited = await follow(subject, from, goal, false);
  if (!edited.stuck) return edited;
  const replaced = await follow(subject, from, goal, true);
  return replaced.stuck ? edited : replaced;
}

async function follow(subject: Subject, from: Version, goal: Goal, replacesBlocks: boolean) {
  const stepsIn = ({ evaluation }: Version): (Step | Failure)[] | undefined => {
    const declared = declaredIn(evaluation.find(subject.instance.address));
    return declared && goal.steps(declared, replacesBlocks);
  };
  const failed = new Map<string, Failure>();
  const keyOf = (step: Step | Failure): string => JSON.stringify("why" in step ? step.why : step.options[0]!.wish);
  for (let version = from; ;) {
    const steps = stepsIn(version) ?? [];
    const step = steps.find((one) => !failed.has(keyOf(one)));
    if (!step) return { version, stuck: steps[0] && failed.get(keyOf(steps[0])) };
    const isCloser = (trial: Version): boolean => distanceOf(stepsIn(trial) ?? steps) < distanceOf(steps);
    const outcome = "why" in step ? step : await take(subject, version, step, isCloser);
    if ("why" in outcome) failed.set(keyOf(step), outcome);
    else version = outcome;
  }
}

/** Where every way changes something else, the one that changes least is kept, for a person to choose. */
async function take(
  subject: Subject,
  from: Version,
  step: Step,
  isCloser: (trial: Version) => boolean,
): Promise<Version | Failure> {
  const { planning, code, instance } = subject;
  const variableFile = code.variables?.findLast((source) => source.kind === "file")?.path;
  const ways = step.options.flatMap(({ body, wish }) => body.ways?.(wish, { variableFile }) ?? []);
  let least: { trial: Version; reach: number } | undefined;
  let error: string | undefined;
  for (const way of ways.slice(0, MAX_WAYS)) {
    try {
      const untouched = [...filesOf(way)].filter((file) => !(file in from.change.originals));
      const base = untouched.reduce((change, file) => change.touching(file), from.change);
      // The commit's text is the one that is edited, and its lines may be others.
      if (untouched.some((file) => base.isUncommitted(file))) return await versionOf(planning, base, from.made);
      const trial = await versionOf(planning, await rewrite(subject, { ...from, change: base }, step, way), [
        ...from.made,
        ...way,
      ]);
      if (!isCloser(trial)) continue;
      const reach = await reachOf(subject, from, trial, way);
      if (reach === 0) return trial;
      if (reach < (least?.reach ?? Infinity)) least = { trial, reach };
    } catch (cause) {
      if (!isUserError(cause) || cause.code === "unavailable") throw cause;
      error ??= cause.message;
    }
  }
  if (least) return (await sparingOthers(subject, from, least.trial)) ?? least.trial;
  // The line to edit may be in a module or in its caller, and a reference holds in only one of them.
  const site = { module: "", feeds: instance };
  return stuckAt(step, instance.module ? undefined : referencesAt(from.evaluation, planning.state, site), error);
}

/** A module may use one input as the fallback of another, as for a queue's dead letters. That other one is then pinned. */
async function sparingOthers(subject: Subject, from: Version, trial: Version): Promise<Version | undefined> {
  const { planning, instance } = subject;
  const changedSince = (before: Version, after: Version) => instanceEffects(before.evaluation, after.evaluation);
  const { address: own } = declaredIn(from.evaluation.find(instance.address))!;
  const others = changedSince(from, trial).filter(({ address }) => address !== own);
  if (others.length > MAX_SPARED || trial.made.slice(from.made.length).some(({ isInModule }) => isInModule))
    return undefined;
  let version = trial;
  for (const { address, fields } of others) {
    const stored = planning.state.instances.get(address as InstanceAddress);
    for (const name of fields) {
      const was = from.evaluation.resources.get(address)!.get([name]);
      const value = was.status === "known" ? was.value : stored?.attributes[name];
      if (!stored || was.sensitive || was.status === "unknown" || !["number", "boolean"].includes(typeof value))
        return undefined;
      const body = version.evaluation.resources.get(address)!;
      const step = stepOf(body, { path: [name], value: value! });
      const way = body.ways!(step.options[0]!.wish).find(([first]) => first!.action === "set" && !first!.isInModule);
      if (!way || !(way[0]!.range.file in version.change.originals)) return undefined;
      const pinned = await versionOf(planning, await rewrite(subject, version, step, way), [...version.made, ...way]);
      const now = pinned.evaluation.resources.get(address)?.get([name]);
      if (now?.status !== "known" || now.value !== value) return undefined;
      if (changedSince(version, pinned).some((effect) => effect.address !== address)) return undefined;
      version = pinned;
    }
  }
  return version;
}

function filesOf(way: Way): Set<string> {
  return new Set(way.map(({ range }) => range.file));
}

async function rewrite(
  { planning, instance }: Subject,
  { change, evaluation }: Version,
  step: Step,
  way: Way,
): Promise<CodeChange> {
  const { body, wish } = step.options[0]!;
  const isInDocument = wish.path.some((_, depth) => depth > 0 && isText(body, wish.path.slice(0, depth)));
  const isTag = wish.path.some((name) => name === "tags" || name === "labels");
  const spell = ({ action, value, argument, scope }: Rewrite) => {
    const references =
      scope === undefined || isTag
        ? undefined
        : referencesAt(evaluation, planning.state, { module: scope, feeds: instance });
    if (action === "add-block" && step.blockBody) return step.blockBody(references);
    if (!references) return value;
    return isInDocument ? withReferences(value, "", references) : written(value, argument, references);
  };
  for (const file of filesOf(way)) {
    const own = way.filter(({ range }) => range.file === file);
    const leavesEmptyList = wish.isAttributeAsBlocks && wish.path.length === 2;
    change = change.writing(file, await rewritten(change.text(file), own, { spell, leavesEmptyList }));
  }
  return change;
}

function isText(body: DeclaredBody, path: ValuePath): boolean {
  const declared = body.get(path);
  return declared.status === "known" && typeof declared.value === "string";
}

/** How much else a way changes. Another argument of the same resource counts for little, as it often has to follow. */
async function reachOf(
  { planning, code, instance }: Subject,
  from: Version,
  trial: Version,
  way: Way,
): Promise<number> {
  const own = declaredIn(from.evaluation.find(instance.address))!;
  const { file, start, end } = own.block;
  const isInside = ({ range, isInModule }: Rewrite): boolean =>
    !isInModule && range.file === file && start <= range.start && range.end <= end;
  if (!own.module && !own.address.endsWith("]") && way.every(isInside)) return 0;
  const effects = instanceEffects(from.evaluation, trial.evaluation, planning.state.instances.keys());
  if (effects.some(({ fields }) => fields.length === 0)) return Infinity;
  const isOwn = ({ address }: { address: string }): boolean => address === own.address || address === instance.address;
  const roots = new Set(effects.filter(isOwn).flatMap(({ fields }) => fields.map((field) => field.split(".")[0])));
  const here = effects.filter((effect) => !isOwn(effect)).length + Math.max(0, roots.size - 1) / 100;
  const mayBeUsed = way.some(
    ({ range, isInModule }) => isInModule || posix.dirname(range.file) !== code.configuration.dir,
  );
  if (!mayBeUsed) return here;
  const elsewhere = async ({ change }: Version): Promise<number> =>
    Object.keys(change.splices).length > 0 ? (await effectsElsewhere(planning.stack, code, change)).length : 0;
  return here + Math.max(0, (await elsewhere(trial)) - (await elsewhere(from)));
}
