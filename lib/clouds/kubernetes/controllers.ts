/** Tells what a controller wrote from what a person did, by the API server's record of who owns each field. */
import { isDeepStrictEqual } from "node:util";
import { childOf, isBlank, isObject, type Json, jsonAt, type JsonObject } from "../../base/json";
import type { ValuePath } from "../../code/hcl/types";
import { at, type Attributes, blocks, items, text } from "../../drift/attributes";
import { fieldName } from "../../drift/compare-plan";
import type { ControlledValue } from "../../drift/controlled";
import type { Inspection } from "../driver";
import { isDenial } from "./api";
import { MANIFEST } from "./manifest";
import { objectNameOf, type Objects } from "./objects";

/** Any script has a name that we do not know, so only a known one counts. */
const CONTROLLER =
  /(^|-)(controller(-manager)?|operator|cainjector|autoscaler)$|^(manager|keda|glbc|reloader|rancher|kube-scheduler|kubelet|pilot-discovery|k3s)$/i;
/** These apply what a person wrote elsewhere. */
const DEPLOYER = /argocd|application-controller|kustomize|helm|flux|fleet|terraform|tf-controller|kapp/i;
/** The name under which the provider writes all but manifests. */
const PROVIDER = "HashiCorp";

/**
 * The API server records no writer for what a webhook adds. Elsewhere than here, finding no writer may only mean that
 * the provider spells the field differently.
 */
const INJECTABLE =
  /(^|\.)(metadata\.(annotations|labels)(\..+)?|spec\.(init_?)?(containers?(\.(env|volume_?mounts?))?|volumes?))$/i;
const ADMISSION: Owner = { manager: "An admission webhook", fields: {} };

/** One manager's fields, at and below a path. */
export interface Owner {
  manager: string;
  fields: JsonObject;
}

export async function inspect(objects: Objects, type: string, attributes: Attributes): Promise<Inspection | undefined> {
  const name = objectNameOf(type, attributes);
  if (!name) return undefined;
  const metadata = await objects.metadata(name);
  if (!metadata) return { exists: false };
  const applied = type === MANIFEST ? at(attributes, "manifest.value") : undefined;
  const applier = text(at(attributes, "field_manager.name")) || "Terraform";
  const owners = blocks(metadata.managedFields).map(({ manager, fieldsV1 }) => {
    const fields = isObject(fieldsV1) ? fieldsV1 : {};
    return { manager: text(manager), fields: applied && manager === applier ? onlyApplied(fields, applied) : fields };
  });
  // An autoscaler that was deleted still owns the count that it left.
  const isScaled =
    areControllers(within(within(owners, "spec"), "replicas")) &&
    (await objects.hasAutoscaler(name).catch((error: unknown) => isDenial(error) || Promise.reject(error)));
  const root = type === MANIFEST ? ["manifest"] : [];
  return {
    exists: true,
    uid: text(metadata.uid),
    controlled(planned, live) {
      const [wanted, found] = [planned, live].map((values) => jsonAt(values as Json, root));
      return controlledValues(root, wanted, found, owners, isScaled);
    },
  };
}

/**
 * What controllers and webhooks added, the count that an autoscaler set, and an injected certificate. Any other
 * change to a value that the code sets is drift, whoever made it.
 */
export function controlledValues(
  path: ValuePath,
  planned: Json | undefined,
  live: Json | undefined,
  owners: Owner[],
  isScaled: boolean,
  livePath = path,
): ControlledValue[] {
  if (owners.length === 0 || live == null || isDeepStrictEqual(planned, live)) return [];
  const dotted = fieldName(path);
  const isTheirs = (isScaled && /^(manifest\.)?spec\.replicas$/.test(dotted)) || /\.ca(Bundle|_bundle)$/.test(dotted);
  // An empty text is a value only in a map, where the provider does not make one up.
  const isAdded = isBlank(planned) && (!isBlank(live) || planned === undefined);
  if ((isAdded || isTheirs) && areControllers(owners)) return [{ path, value: live, by: owners[0]!.manager }];

  const into = (step: string | number, inner: Owner[], liveStep = step): ControlledValue[] =>
    controlledValues([...path, step], childOf(planned, step), childOf(live, liveStep), inner, isScaled, [
      ...livePath,
      liveStep,
    ]);
  // A value that is owned as a whole says nothing of who wrote its parts.
  const isItemized = owners.includes(ADMISSION) || keysOf(owners).length > 0;
  const orAdmission = (inner: Owner[], field: string): Owner[] =>
    inner.length === 0 && isItemized && INJECTABLE.test(field) ? [ADMISSION] : inner;
  if (isObject(live))
    return Object.keys(live).flatMap((key) => into(key, orAdmission(within(owners, key), fieldName([...path, key]))));
  if (!Array.isArray(live)) return [];
  const isBlock = keysOf(owners).some((key) => key.startsWith("f:"));
  if (isBlock) return into(0, owners);

  return live.flatMap((item, index): ControlledValue[] => {
    const keys = keysOf(owners).filter((key) => hasKey(item, key));
    const inner = descend(owners, (key) => keys.includes(key));
    const name = INJECTABLE.test(dotted) ? nameOf(item) : undefined;
    const place = items(planned).findIndex((other) =>
      name ? nameOf(other) === name : keys.some((key) => hasKey(other, key)),
    );
    if (place >= 0) return into(place, inner, index);
    // A revert writes the provider's defaults into an item that it keeps. Only an item's maker owns its ".".
    const owning = inner.filter(({ manager, fields }) => manager !== PROVIDER || "." in fields);
    const writers = name ? orAdmission(owning, dotted) : owning;
    return areControllers(writers)
      ? [{ path: [...path, index], value: item, by: writers[0]!.manager, addedAt: [...livePath, index] }]
      : [];
  });
}

/** A revert of a manifest sends back what others added, so Terraform comes to own more than the manifest has. */
function onlyApplied(fields: JsonObject, applied: Json): JsonObject {
  const entries = Object.entries(fields).flatMap(([key, inner]) => {
    const isNamedItem = key.startsWith("k:") && nameOf(JSON.parse(key.slice(2)) as Json) !== undefined;
    if (!isNamedItem && !key.startsWith("f:")) return [[key, inner]];
    const value = isNamedItem ? items(applied).find((item) => hasKey(item, key)) : childOf(applied, key.slice(2));
    return value == null ? [] : [[key, onlyApplied(inner as JsonObject, value)]];
  });
  return Object.fromEntries(entries) as JsonObject;
}

function areControllers(owners: Owner[]): boolean {
  const isController = ({ manager }: Owner): boolean => CONTROLLER.test(manager) && !DEPLOYER.test(manager);
  return owners.length > 0 && owners.every((owner) => owner === ADMISSION || isController(owner));
}

/** Of a container, volume, mount or variable. */
function nameOf(item: Json): Json | undefined {
  return childOf(item, "mount_path") ?? childOf(item, "mountPath") ?? childOf(item, "name");
}

function keysOf(owners: Owner[]): string[] {
  return owners.flatMap(({ fields }) => Object.keys(fields));
}

function descend(owners: Owner[], isWanted: (key: string) => boolean): Owner[] {
  return owners.flatMap(({ manager, fields }) =>
    Object.entries(fields).flatMap(([key, inner]) =>
      isWanted(key) && isObject(inner) ? [{ manager, fields: inner }] : [],
    ),
  );
}

/** The provider writes `volumeMounts` as `volume_mount`. */
function isSpelling(apiName: string, name: string): boolean {
  return [name, `${name}s`].some((one) => one.replaceAll("_", "") === apiName.toLowerCase());
}

function within(owners: Owner[], name: string): Owner[] {
  const isExact = keysOf(owners).includes(`f:${name}`);
  return descend(owners, (key) =>
    isExact ? key === `f:${name}` : key.startsWith("f:") && isSpelling(key.slice(2), name),
  );
}

/** A list's item is named by some of its fields, as in `k:{"name":"web"}`. */
function hasKey(item: Json, key: string): boolean {
  if (!key.startsWith("k:") || !isObject(item)) return false;
  return Object.entries(JSON.parse(key.slice(2)) as JsonObject).every(([field, value]) =>
    Object.keys(item).some((name) => (name === field || isSpelling(field, name)) && text(item[name]) === text(value)),
  );
}
