import { describeLocation } from "../../backends/location";
import { UserError } from "../../base/user-error";
import { MASK } from "../../report/types";
import { evaluateCode } from "../../stack/evaluate";
import type { InstanceAddress } from "../../terraform/address";
import { parseState, type ProviderRef, type State, type StateInstance } from "../../terraform/state";
import { openEncryption } from "../../terraform/state-encryption";
import type { Vault } from "../execute/journal";
import { fingerprintOf } from "../plan/fingerprint";
import { crnFromState, notInState, resolveTarget, type Planning } from "../plan/planning";
import type { Draft, Excerpt, Plan, StateOperation } from "../plan/schema";
import type { Stack } from "../../stack/types";

/** Azure's and Google's ids say where a resource is, as an ARN does. A bare name may be used in two places. */
const FULL_PATH = /^(\/subscriptions|projects)\//;

export async function draftExcise({ id, stack, state }: Planning, target: string): Promise<Draft> {
  const address = resolveTarget(state, target);
  const objects = objectsAt(state, address);
  if (objects.length === 0) throw notInState(state, address);
  const { type, block } = objects[0]!;
  const dependents = [...state.instances.values()].filter((other) => other.dependencies.includes(block));
  const code = await stack.code("deployed");
  const evaluation = code && (await evaluateCode(code, state));
  const presence = evaluation?.find(address);
  const warnings: string[] = [];
  if (presence?.status === "declared") {
    const { file, line } = presence.resource.block;
    warnings.push(`${address} is still declared at ${file}:${line}, so Terraform would create it again.`);
  } else if (!presence || presence.status === "unknown") {
    warnings.push(
      `Suture cannot tell whether the code still declares ${address}. If so, Terraform would create it again.`,
    );
  }
  if (dependents.length > 0) warnings.push(`These depend on it: ${listed(dependents.map((each) => each.address))}.`);
  return {
    title: `Excise ${address}`,
    subjects: [{ address, type, crn: crnFromState(objects[0]!, state, evaluation), action: "forget", changes: [] }],
    operation: { type: "state", action: "remove", address, fingerprint: await fingerprintObjects(objects, id) },
    effects: [
      ...objects.map((object) => `Removes ${nameOf(object)} from ${describeLocation(stack.source.location)}.`),
      "The cloud is not touched. The state is backed up first.",
    ],
    warnings,
    excerpts: [excerptOf(state, objects, [])],
  };
}

export async function draftRestore({ id, stack, state, vault }: Planning, excision: Plan): Promise<Draft> {
  const address = (excision.operation as StateOperation).address as InstanceAddress;
  const objects = objectsAt((await openBackup(stack, vault, excision.id)).state, address);
  const obstacle = obstacleToRestoring(state, objects);
  if (obstacle) throw new UserError(`${address} cannot be put back: ${obstacle}.`, "conflict");
  const code = await stack.code("deployed");
  const isGone = code && (await evaluateCode(code, state)).find(address).status === "absent";
  return {
    title: `Undo the excision of ${address}`,
    subjects: [{ address, type: objects[0]!.type, crn: excision.subjects[0]?.crn, action: "restore", changes: [] }],
    operation: { type: "state", action: "restore", address, fingerprint: await fingerprintObjects(objects, id) },
    effects: [
      ...objects.map((object) => `Puts ${nameOf(object)} back into the current state, with a higher serial.`),
      "Nothing else in the state changes, and the cloud is not touched.",
    ],
    warnings: isGone ? [`${address} is not in the code, so Terraform's next apply would destroy it.`] : [],
    excerpts: [excerptOf(state, [], objects)],
  };
}

export function objectsAt(state: State, address: InstanceAddress): StateInstance[] {
  const current = state.instances.get(address);
  return [...(current ? [current] : []), ...state.deposed.filter((object) => object.address === address)];
}

/** Leaves out what Terraform and OpenTofu respell when they write a state without changing the object. */
export function fingerprintObjects(objects: StateInstance[], planId: string): Promise<string> {
  const essence = objects.map(({ deposed = "", tainted, attributes }) => [deposed, { tainted, attributes }]);
  return fingerprintOf(Object.fromEntries(essence), planId);
}

/** OpenTofu's `for_each` on a provider gives each instance its own key of one configuration. */
function configurationOf({ id }: ProviderRef): string {
  return id.replace(/(\]\.[\w-]+)\[.*\]$/s, "$1");
}

export function obstacleToRestoring(state: State, objects: StateInstance[]): string | undefined {
  const { address, type, block, module, key, provider, attributes } = objects[0]!;
  if (objectsAt(state, address).length > 0) return "the state has an object at that address again";
  for (const other of state.instances.values()) {
    if (other.block === block && other.module === module) {
      if (configurationOf(other.provider) !== configurationOf(provider))
        return `${other.address} now uses another provider configuration`;
      if (typeof other.key !== typeof key) return `${other.address} is now keyed in another way`;
    }
    const isSame =
      other.type === type && other.attributes.id === attributes.id && other.attributes.arn === attributes.arn;
    if (isSame && other.mode === "managed" && (attributes.arn || FULL_PATH.test(String(attributes.id)))) {
      return `the same resource is now managed as ${other.address}`;
    }
  }
  return undefined;
}

export async function openBackup(stack: Stack, vault: Vault, planId: string): Promise<{ plain: Buffer; state: State }> {
  const stored = await vault.get(planId, "state");
  if (!stored)
    throw new UserError(`There is no backup of surgery ${planId} here, so it cannot be undone.`, "not-found");
  const { plain } = await openEncryption(stored, stack.source.backend.secrets.passphrase, "The backup");
  return { plain, state: parseState(plain, "The backup") };
}

function nameOf({ address, deposed }: StateInstance): string {
  return deposed ? `the deposed object ${deposed} of ${address}` : `the current object of ${address}`;
}

function listed(addresses: string[]): string {
  return addresses.slice(0, 50).join(", ") + (addresses.length > 50 ? ` and ${addresses.length - 50} more` : "");
}

/** Terraform's sensitivity marks are incomplete, so of an object's attributes only its cloud identity is shown. */
function excerptOf({ serial }: State, before: StateInstance[], after: StateInstance[]): Excerpt {
  const outline = ({ address, deposed, tainted, provider, attributes, sensitivePaths }: StateInstance) => {
    const names = ["id", "arn"].filter((name) => typeof attributes[name] === "string");
    // Some providers, such as random, use the secret itself as the id.
    const isPublic = (name: string) =>
      /^(aws|google|google-beta|azurerm|digitalocean|proxmox|terraform)$/.test(provider.name) &&
      !sensitivePaths.some(([first]) => first === name);
    return {
      address,
      deposed,
      status: tainted ? "tainted" : undefined,
      ...Object.fromEntries(names.map((name) => [name, isPublic(name) ? attributes[name] : MASK])),
      other_attributes: `${Object.keys(attributes).length - names.length} not shown`,
    };
  };
  const print = (next: number, objects: StateInstance[]) =>
    JSON.stringify({ serial: next, objects: objects.map(outline) }, null, 2);
  return { file: "State", language: "json", line: 1, before: print(serial, before), after: print(serial + 1, after) };
}
