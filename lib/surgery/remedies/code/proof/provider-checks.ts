/** What a proof asks of the providers beyond a scan: is the code valid, and does what it imports stay as it is? */
import { UserError } from "../../../../base/user-error";
import type { JsonObject } from "../../../../base/json";
import type { DeclaredResource, Evaluation } from "../../../../code/hcl/types";
import type { Attributes } from "../../../../drift/attributes";
import { comparePlanned, fieldName } from "../../../../drift/compare-plan";
import { declaredAttributes } from "../../../../drift/declared";
import { refusalOf } from "../../../../providers/host/errors";
import type { ProviderObject } from "../../../../providers/types";
import { openProvider, type OpenProvider } from "../../../../readers/provider/open-provider";
import { planResource } from "../../../../readers/provider/plan-resource";
import { plainValues } from "../../../../readers/provider/schema-values";
import { declaredSecrets, shownMessage } from "../../../../readers/provider/secrets";
import type { ComparedResource } from "../../../../scan/types";
import { Links } from "../../../../stack/connections";
import { evaluateCode } from "../../../../stack/evaluate";
import { declaredProviderKey, providerKey, providerUses } from "../../../../stack/provider-uses";
import type { StackCode } from "../../../../stack/types";
import {
  blockAddress,
  moduleAddress,
  parseAddress,
  ROOT_MODULE,
  toInstanceAddress,
} from "../../../../terraform/address";
import { providerName, PUBLIC_REGISTRIES } from "../../../../terraform/provider-source";
import type { ProviderRef, StateInstance } from "../../../../terraform/state";
import { secretsOf } from "../../../../terraform/state-secrets";
import type { Planning } from "../../../plan/planning";
import { withDefaultTags } from "./default-tags";
import type { Failure } from "./refusal";

/** The edited code. */
export interface Patched {
  planning: Planning;
  code: StackCode;
  evaluation: Evaluation;
}

/** Undefined where the provider cannot run. */
export async function withProviderOf<T>(
  patched: Patched,
  instance: StateInstance,
  use: (open: OpenProvider) => Promise<T>,
): Promise<T | undefined> {
  if (patched.planning.depth !== "full") return undefined;
  const open = await openProviderOf(patched, instance);
  return "reason" in open ? undefined : use(open).finally(() => open.provider.release());
}

export async function openProviderOf(
  { planning: { stack, state, access }, code, evaluation }: Patched,
  instance: StateInstance,
): ReturnType<typeof openProvider> {
  const links = new Links(providerUses(state, evaluation), stack.connect(access));
  const users = [...state.instances.values()].filter(
    ({ mode, provider }) => mode === "managed" && provider.id === instance.provider.id,
  );
  return openProvider(await stack.providers(), [instance, ...users], { state, code, evaluation, links });
}

/** A complaint that the provider had of the old code too is not the patch's fault. */
export async function firstInvalid(
  patched: Patched,
  earlier: ComparedResource[],
  later: ComparedResource[],
): Promise<Failure | undefined> {
  for (const [index, { instance, declared, plan, result }] of later.entries()) {
    const old = earlier[index]!;
    if (!instance || !declared || !old.plan?.own) continue;
    if (!plan?.own)
      return {
        why: `the edited code cannot be planned. ${result.reason ?? ""}`.trim(),
        at: declared.block,
        address: instance.address,
      };
    const complaint = await withProviderOf(patched, instance, async (open) => {
      const now = await complaintOf(open, declared, plan.own!.config);
      return now && now !== (await complaintOf(open, old.declared ?? declared, old.plan!.own!.config))
        ? now
        : undefined;
    });
    if (complaint) return { ...rejected(patched, declared, complaint), address: instance.address };
  }
  return undefined;
}

async function complaintOf({ provider }: OpenProvider, declared: DeclaredResource, config: Attributes) {
  const schema = (await provider.schema(declared.type))!;
  const unknown = declared.keys([]).keys.find((name) => {
    const attribute = schema.attributes[name];
    return attribute ? attribute.computed && !attribute.optional : !schema.blocks[name];
  });
  if (unknown !== undefined) return `It has no argument ${unknown}`;
  return provider.validate(declared.type, config as JsonObject).then(() => undefined, refusalOf);
}

function rejected({ planning }: Patched, declared: DeclaredResource, complaint: string): Failure {
  const said = shownMessage(complaint, [...secretsOf(planning.state), ...declaredSecrets(declared)]);
  return { why: `the provider rejects ${declared.address}. ${said}`, at: declared.block };
}

/** Imports and reads each address, as Terraform will. They may refer to each other, so all are read before any is planned. */
export async function checkImports(patched: Patched, addresses: string[]): Promise<Failure | { unplanned: string[] }> {
  const { state } = patched.planning;
  const instances = new Map(state.instances);
  const read = new Map<StateInstance, ProviderObject>();
  const unplanned: string[] = [];
  for (const address of addresses) {
    const declared = patched.evaluation.resources.get(address)!;
    const { id, block: at } = patched.evaluation.imports.find(({ to }) => to === address)!;
    if (id === undefined) return { why: `the id that ${address} is imported by is not known`, at };
    const instance = instanceAt(declared.address, declaredProviderKey(declared), patched);
    const found = await withProviderOf(patched, instance, async ({ provider }) => {
      const stub = await provider.import(declared.type, { id });
      const object = stub && (await provider.read(stub));
      if (!object) throw new UserError(`It finds nothing with the id ${id}`);
      const schema = (await provider.schema(declared.type))!;
      instances.set(instance.address, { ...instance, attributes: plainValues(schema, object.value) });
      return object;
    }).catch(refusalOf);
    if (typeof found === "string") return { ...rejected(patched, declared, found), at };
    if (found) read.set(instance, found);
    else unplanned.push(address);
  }
  if (read.size === 0) return { unplanned };
  const evaluation = await evaluateCode(patched.code, { ...state, instances });
  for (const [instance, object] of read) {
    const declared = evaluation.resources.get(instance.address)!;
    const failure = await withProviderOf(patched, instance, (open) => changeOf(patched, open, declared, object));
    if (failure) return failure;
  }
  return { unplanned };
}

async function changeOf(
  patched: Patched,
  open: OpenProvider,
  declared: DeclaredResource,
  imported: ProviderObject,
): Promise<Failure | undefined> {
  const { provider, unknownAttributes } = open;
  const schema = (await provider.schema(declared.type))!;
  const known = declaredAttributes(declared, declared.keys([]).keys) as JsonObject;
  const current = await withDefaultTags(provider, imported, known);
  const inputs = { provider, schema, stored: current, current, declared, unknownAttributes };
  const answer = await planResource(inputs).catch(refusalOf);
  if (typeof answer === "string") return rejected(patched, declared, answer);
  const { live, plan } = answer;
  const complaint = await complaintOf(open, declared, plan.own!.config);
  if (complaint) return rejected(patched, declared, complaint);
  const [guess] = plan.own!.standIns;
  if (guess)
    return { why: `${fieldName(guess.path)} of ${declared.address} is not known: ${guess.reason}`, at: declared.block };
  // Without `declared`, a default that the import did not fill in counts too, as it does for Terraform.
  const fields = comparePlanned({ ...plan, state: live, live }).map(({ difference }) => difference.field);
  if (fields.length === 0 && !plan.action) return undefined;
  const what = fields.length > 0 ? `change its ${fields.join(", ")}` : `${plan.action} it`;
  return { why: `after importing ${declared.address}, Terraform would ${what}`, at: declared.block };
}

/** A resource that no state has yet, for opening the provider configuration that `key` names. */
export function instanceAt(address: string, key: string, patched: Patched): StateInstance {
  const parts = parseAddress(address);
  return {
    ...parts,
    address: toInstanceAddress(address),
    block: blockAddress(parts),
    module: moduleAddress(parts.module),
    provider: providerOf(key, patched),
    tainted: false,
    schemaVersion: 0,
    attributes: {},
    sensitivePaths: [],
    dependencies: [],
  };
}

function providerOf(key: string, { planning, code }: Patched): ProviderRef {
  const used = [...planning.state.instances.values()].map(({ provider }) => provider);
  const same = used.find((provider) => providerKey(provider) === key);
  if (same) return same;
  const [name = key, alias] = key.split(".");
  const required = code.configuration.providerConstraints.find(({ source }) => source.endsWith(`/${name}`));
  const short = providerName(required?.source ?? name);
  const named = short.split("/").length > 2 ? short : `${PUBLIC_REGISTRIES[0]}/${short}`;
  const source = used.find((provider) => provider.name === name)?.source ?? named;
  return { id: key, source, name, alias, module: ROOT_MODULE };
}
