/** Tells what a controller wrote from what a person did, by the API server's record of who owns each field. */
import { isDeepStrictEqual } from "node:util";
import { childOf, isObject, type Json, type JsonObject } from "../../base/json";
import type { ValuePath } from "../../code/hcl/types";
import { type Attributes, blocks, items, text } from "../../drift/attributes";
import type { ControlledValue } from "../../drift/controlled";
import { isEmpty } from "../../drift/rules/canonical";
import type { Inspection } from "../driver";
import { isDenial } from "./api";
import { MANIFEST } from "./manifest";
import { objectNameOf, type Objects } from "./objects";

/** Any script has a name that we do not know, so only a known one counts. */
const CONTROLLER =
  /(^|-)(controller(-manager)?|operator|cainjector|autoscaler)$|^(manager|keda|glbc|reloader|rancher|kube-scheduler|kubelet|pilot-discovery|k3s)$/i;
/** These apply what a person wrote elsewhere. */
const DEPLOYER = /argocd|application-controller|kustomize|helm|flux|fleet|terraform|tf-controller|kapp/i;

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
  const owners = blocks(metadata.managedFields).map(({ manager, fieldsV1 }) => ({
    manager: text(manager),
    fields: isObject(fieldsV1) ? fieldsV1 : {},
  }));
  // An autoscaler that was deleted still owns the count that it left.
  const isScaled =
    areControllers(within(within(owners, "spec"), "replicas")) &&
    (await objects.hasAutoscaler(name).catch((error: unknown) => isDenial(error) || Promise.reject(error)));
  const root = type === MANIFEST ? ["manifest"] : [];
  return {
    exists: true,
    uid: text(metadata.uid),
    controlled(planned, live) {
      const [wanted, found] = [planned, live].map((values) => root.reduce(childOf, values as Json | undefined));
      return controlledValues(root, wanted, found, owners, isScaled);
    },
  };
}

/**
 * What controllers added, the count that an autoscaler set, and an injected certificate. Any other change to a value
 * that the code sets is drift, whoever made it.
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
  const dotted = path.filter((step) => typeof step === "string").join(".");
  const isTheirs = (isScaled && /^(manifest\.)?spec\.replicas$/.test(dotted)) || /\.ca(Bundle|_bundle)$/.test(dotted);
  // An empty text is a value only in a map, where the provider does not make one up.
  const isAdded = isEmpty(planned) && (!isEmpty(live) || planned === undefined);
  if ((isAdded || isTheirs) && areControllers(owners)) return [{ path, value: live, by: owners[0]!.manager }];

  const into = (step: string | number, inner: Owner[], liveStep = step): ControlledValue[] =>
    controlledValues([...path, step], childOf(planned, step), childOf(live, liveStep), inner, isScaled, [
      ...livePath,
      liveStep,
    ]);
  if (isObject(live)) return Object.keys(live).flatMap((key) => into(key, within(owners, key)));
  if (!Array.isArray(live)) return [];
  const isBlock = owners.some(({ fields }) => Object.keys(fields).some((key) => key.startsWith("f:")));
  if (isBlock) return into(0, owners);

  return live.flatMap((item, index): ControlledValue[] => {
    const keys = keysOf(owners).filter((key) => hasKey(item, key));
    const inner = descend(owners, (key) => keys.includes(key));
    const at = items(planned).findIndex((other) => keys.some((key) => hasKey(other, key)));
    if (at >= 0) return into(at, inner, index);
    return areControllers(inner)
      ? [{ path: [...path, index], value: item, by: inner[0]!.manager, addedAt: [...livePath, index] }]
      : [];
  });
}

function areControllers(owners: Owner[]): boolean {
  return owners.length > 0 && owners.every(({ manager }) => CONTROLLER.test(manager) && !DEPLOYER.test(manager));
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
