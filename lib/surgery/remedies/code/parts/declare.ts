/** Accepts a stray part by writing it as a resource of its own, with the block that imports it. */
import { isUserError, UserError } from "../../../../base/user-error";
import type { PartResource } from "../../../../clouds";
import type { Arguments } from "../../../../code/hcl/edit/print";
import type { Evaluation } from "../../../../code/hcl/types";
import { type Attributes, text } from "../../../../drift/attributes";
import type { Difference } from "../../../../drift/difference";
import { evaluateCode } from "../../../../stack/evaluate";
import type { StackCode } from "../../../../stack/types";
import { parseAddress } from "../../../../terraform/address";
import { secretsOf } from "../../../../terraform/state-secrets";
import type { Planning } from "../../../plan/planning";
import { rejectExplained } from "../adopt/by-provider";
import { printImported, slug } from "../adopt/files";
import { importResource, minimalConfig } from "../adopt/minimal-config";
import { CodeChange } from "../change";
import { checkImports, type Patched, withProviderOf } from "../proof/provider-checks";
import { type Failure, SECRET } from "../proof/refusal";
import { written, writtenBody } from "../write/live-value";
import { referencesAt } from "../write/references";
import { linkToParent } from "./parent-link";
import { addBeside } from "./place";
import { rivalOf, siblingsOf, type Stray, type Style, stylesFor } from "./style";

export interface Declared {
  change: CodeChange;
  warnings: string[];
}

/** A resource that has no name yet. */
interface NewResource extends Pick<PartResource, "importId" | "label" | "blocks"> {
  type: string;
  /** Its `provider` argument. */
  provider?: string;
  body: Arguments;
}

/** Blocks that import without a change, and can be added to any patch. */
interface Proved {
  addTo(change: CodeChange): Promise<CodeChange>;
  warnings: string[];
}

/** A patch is written again whenever one of its other fields fails. */
const outcomes = new WeakMap<Difference, Proved | Failure>();

/** Its imports are checked alone, so that a failure costs only this field. The caller proves the whole patch. */
export async function declareStray(
  planning: Planning,
  code: StackCode,
  change: CodeChange,
  stray: Stray,
): Promise<Declared | Failure> {
  const outcome = outcomes.get(stray.difference) ?? (await firstProved(planning, code, stray));
  outcomes.set(stray.difference, outcome);
  return "why" in outcome ? outcome : { change: await outcome.addTo(change), warnings: outcome.warnings };
}

/** Tries each style, the siblings' first. */
async function firstProved(planning: Planning, code: StackCode, stray: Stray): Promise<Proved | Failure> {
  const { state } = planning;
  const { part, instance, declared, difference } = stray;
  const at = declared.block;
  if (typeof part.declare === "string") return { why: part.declare };
  if (difference.sensitive) return { why: SECRET, at };
  if (instance.provider.module)
    return {
      why: `its provider is set up inside ${instance.provider.module}. Declare it there, as a ${part.owner}`,
      at,
    };

  const patched = { planning, code, evaluation: await evaluateCode(code, state) };
  let first: Failure | undefined;
  const styles = stylesFor(stray, part.declare, state);
  // Terraform would add the provider's default tags to what it imports.
  const hasDefaultTags = Boolean(declared.provider?.keys(["default_tags", 0, "tags"]).keys.length);
  const untagged = styles.filter(({ isTagged }) => !(isTagged && hasDefaultTags));
  for (const style of new Set([...untagged, ...styles])) {
    const rival = rivalOf(stray, style, state, patched.evaluation);
    if (rival) return rival;
    const outcome = await declareAs(patched, stray, style).catch((error: unknown): Failure => {
      if (!isUserError(error) || error.code === "unavailable") throw error;
      return { why: error.message, at };
    });
    if ("why" in outcome) {
      first ??= outcome;
      continue;
    }
    const why = first?.why ?? "Terraform would add the provider's default tags to it";
    if (style !== styles[0])
      outcome.warnings.push(
        `${part.name} is written as ${style.type}. As ${styles[0]!.type}, ${why.replace(/\.$/, "")}.`,
      );
    return outcome;
  }
  return first!;
}

async function declareAs(patched: Patched, stray: Stray, style: Style): Promise<Proved | Failure> {
  const { planning, code, evaluation } = patched;
  const { instance, declared, part, difference } = stray;
  const link = linkToParent(stray, style, evaluation);
  const references = referencesAt(evaluation, planning.state, { module: "" });
  const strays = {
    parent: link.value,
    state: instance.attributes,
    items: difference.added ?? [],
    live: difference.live,
    details: await readDetails(stray, style),
  };
  const resources: NewResource[] = [];
  for (const { arguments: given, ...resource } of style.resources(strays)) {
    const importId = link.region ? `${resource.importId}@${link.region}` : resource.importId;
    const own = given
      ? Object.fromEntries(Object.entries(given).map(([name, value]) => [name, written(value, name, references)]))
      : await readArguments(patched, stray, style.type, importId);
    const [argument] = style.parent;
    const toParent = { [argument]: Array.isArray(own[argument]) ? [link.expression] : link.expression };
    const body = { ...(link.region && { region: link.region }), ...toParent, ...own, ...toParent };
    resources.push({ ...resource, type: style.type, importId, provider: link.provider, body });
  }

  const siblings = [part.name, undefined].flatMap((field) => siblingsOf(stray, planning.state, field).reverse());
  const neighbours = [...siblings.map(({ address }) => address), declared.address];
  const add = async (onto: CodeChange) => {
    const before = await evaluateCode(await onto.load(onto.after), planning.state);
    const blocks = printResources(resources, stray, before);
    const fileName = `${style.type}_${nameOf(stray)}`;
    const change = blocks ? await addBeside(onto, code.configuration.dir, neighbours, blocks, fileName) : onto;
    return { before, blocks, change };
  };
  const { before, ...alone } = await add(await CodeChange.open(code));
  if (secretsOf(planning.state).some((secret) => alone.blocks.includes(secret)))
    return { why: SECRET, at: declared.block };
  const edited = await alone.change.load(alone.change.after);
  const after = await evaluateCode(edited, planning.state);
  const added = [...after.resources.keys()].filter((address) => !before.resources.has(address));
  const imported = await checkImports({ planning, code: edited, evaluation: after }, added);
  if ("why" in imported) return { why: imported.why, at: declared.block };
  return { addTo: async (change) => (await add(change)).change, warnings: link.warning ? [link.warning] : [] };
}

async function readDetails({ resource, instance, part }: Stray, { read }: Style): Promise<Attributes> {
  if (!read) return {};
  if (!resource.read) throw new UserError(`no account of this stack can read the ${part.name} of ${instance.address}`);
  const { session, kind, target } = resource.read;
  const { cloud, type, global, permissions } = kind;
  const reading = await session.readFresh({ cloud, type, global, permissions, fields: [], get: read }, target);
  if (reading.status === "found") return reading.live;
  throw new UserError(reading.status === "failed" ? reading.reason : "it is gone");
}

async function readArguments(patched: Patched, { instance }: Stray, type: string, id: string): Promise<Arguments> {
  const references = referencesAt(patched.evaluation, patched.planning.state, { module: "" });
  const secrets = secretsOf(patched.planning.state);
  const body = await withProviderOf(patched, instance, async ({ provider }) => {
    const imported = await importResource(provider, type, { id }).catch(rejectExplained(secrets));
    if (!imported) throw new UserError(`the provider finds no ${type} with the id ${id}`);
    const least = await minimalConfig(provider, imported, { secrets, omit: ["region"] }).catch(
      rejectExplained(secrets),
    );
    if (least.secret.length + least.unkept.length > 0) throw new UserError(SECRET);
    const verbatim = least.verbatim.map((name) => [name, least.config[name]!] as const);
    return { ...writtenBody(imported.schema, least.config, references), ...Object.fromEntries(verbatim) };
  });
  if (body) return body;
  throw new UserError(`only the provider can read all of it. Accept it with a full scan, or import ${id} as a ${type}`);
}

/** Leaves out what the code imports already, as when a membership is accepted for its user and for its group. */
function printResources(resources: NewResource[], stray: Stray, { imports, resources: declared }: Evaluation): string {
  const taken = new Set([...declared.keys()].map((address) => address.split("[")[0]));
  return resources
    .filter(({ type, importId }) => !imports.some(({ to, id }) => id === importId && to.startsWith(`${type}.`)))
    .map(({ type, importId, label, provider, body, blocks }) => {
      const stem = nameOf(stray, label);
      let name = stem;
      for (let count = 2; taken.has(`${type}.${name}`); count++) name = `${stem}_${count}`;
      taken.add(`${type}.${name}`);
      return printImported({ type, name, importId, provider, blocks, body });
    })
    .join("\n");
}

/** After the parent, or after its module where that calls it `this`. */
function nameOf({ declared }: Stray, label = ""): string {
  const { module, name, key } = parseAddress(declared.address);
  const own = module.length > 0 && /^(this|main|default)(_|$)/.test(name) ? [] : [name];
  const keys = [...module.flatMap((step) => [step.name, step.key]), ...own, key];
  const words = [...keys.filter((word) => word !== 0).map(text), label.replace(/([a-z])([A-Z])/g, "$1 $2")];
  const joined = slug(words.join(" "));
  return /^[a-z]/.test(joined) ? joined : `part_${joined}`;
}
