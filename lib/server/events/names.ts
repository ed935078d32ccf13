/** The names by which an event and a state can mean the same resource. Both sides become the same hashed keys. */
import { hash } from "node:crypto";
import { accountRegionOf, claimsOf, cloudOf, idOf, kindOf } from "../../clouds";
import { parseArn } from "../../clouds/aws/partition";
import { topResourceIdOf } from "../../clouds/azure/arm-id";
import type { ChangeEvent } from "../../clouds/events";
import { text } from "../../drift/attributes";
import { isSecretName } from "../../secrets/secret-names";
import { providerKey, providerUses } from "../../stack/provider-uses";
import type { State, StateInstance } from "../../terraform/state";

/**
 * A part, such as a rule or an attachment, has three kinds of name: a `part` id that is its own, a `label` that tells
 * it only from its siblings, and its `parent`'s name. Any other resource has only its `own`.
 */
export type NameRole = "own" | "part" | "label" | "parent";

export interface Name {
  key: string;
  address: string;
  account: string;
  region: string;
  role: NameRole;
}

const OWN_ATTRIBUTES = ["id", "arn", "self_link", "url", "name", "fqdn", "email"];
const REFERENCE = /_(id|arn|name|url|identifier)$|^(bucket|role|user|group|rule|repository|cluster|instance|topic)$/;
const GENERATED_ID = /^[a-z][a-z-]*-[\da-f]{8,}$/;
/** No two services share one of these, so it matches whichever service's event holds it. */
const UNIQUE = new RegExp(
  String.raw`^arn:|^https?://|^projects/.+/|^/subscriptions/|^[\da-f]{8}-[\da-f-]{27}$|${GENERATED_ID.source}`,
);
/** Nearly every call holds some of these. */
const COMMON = /^(.?|-?\d{1,12}|true|false|null|none|default|enabled|disabled|all|any)$/;
/** Where an API's host differs from the word in its ARNs or its Terraform types. */
const SAME_SERVICE: Record<string, string> = {
  monitoring: "cloudwatch",
  sqladmin: "sql",
  cloudresourcemanager: "project",
  service: "iam",
};

const keyOf = (words: string): string => hash("sha256", words, "base64url").slice(0, 16);

export function canonicalService(service: string): string {
  return (Object.hasOwn(SAME_SERVICE, service) ? SAME_SERVICE[service]! : service).replace(/^cloud|-/g, "");
}

/** The key under which a stack says that it has resources of this service. */
export function serviceKey(service: string): string {
  return keyOf(`\n${canonicalService(service)}`);
}

function normalize(name: string): string {
  return name
    .toLowerCase()
    .replace(/^(https:)?\/\/[\w.-]+\.googleapis\.com\/.*?(?=projects\/)/, "")
    .replace(/(\.|:\*|\/)$/, "");
}

/** The name itself and, for an ARN, a URL or a path of this service, the short name at its end. */
function keysOf(spelt: string, service: string): { key: string; isUnique: boolean }[] {
  const name = normalize(spelt);
  const arn = parseArn(name);
  const isPath = arn
    ? canonicalService(arn.service) === service
    : /^(https?:\/\/|projects\/|\/hostedzone\/)/.test(name);
  return [name, ...(isPath ? name.split(/[/:]/).slice(-1) : [])]
    .filter((one) => !COMMON.test(one))
    .map((one) => ({ key: keyOf(UNIQUE.test(one) ? one : `${service} ${one}`), isUnique: UNIQUE.test(one) }));
}

export function keysOfEvent({ candidates, service }: ChangeEvent): string[] {
  const canonical = canonicalService(service);
  return [...new Set(candidates.flatMap((word) => keysOf(word, canonical).map(({ key }) => key)))];
}

/** For a resource that is in no state. */
export function keysOfId(type: string, id: string): string[] {
  return keysOf(id, servicesIn([])(type)).map(({ key }) => key);
}

export function cloudInstances(state: State): StateInstance[] {
  return [...state.instances.values()].filter(({ mode, type }) => mode === "managed" && cloudOf(type));
}

/** Gives each type's service: that of its ARNs, else of the type that is named most like it, else a word of its name. */
export function servicesIn(instances: StateInstance[]): (type: string) => string {
  const byPrefix = new Map<string, string>();
  const prefixesOf = (type: string): string[] =>
    type.split("_").flatMap((_, at, words) => (at === 0 ? [] : words.slice(0, at + 1).join("_")));
  const known = new Map<string, string>();
  for (const { type, attributes } of instances) {
    const service = known.has(type) ? undefined : parseArn(text(attributes.arn))?.service;
    if (!service) continue;
    known.set(type, service);
    for (const prefix of prefixesOf(type)) byPrefix.set(prefix, service);
  }
  return (type) => {
    const alike = prefixesOf(type).findLast((prefix) => byPrefix.has(prefix));
    const word = type.split("_").find((one, at) => at > 0 && one !== "cloud") ?? "";
    const ofKind = (kindOf(type) as { service?: string } | undefined)?.service;
    return canonicalService(known.get(type) ?? ofKind ?? (alike ? byPrefix.get(alike)! : word));
  };
}

function namesOfInstance(instance: StateInstance, service: string): Pick<Name, "key" | "role">[] {
  const { type, attributes, sensitivePaths } = instance;
  const valuesOf = (names: string[]): string[] =>
    names
      .filter((name) => !isSecretName(name) && !sensitivePaths.some(([first]) => first === name))
      .flatMap((name) => (typeof attributes[name] === "string" ? attributes[name] : []));
  const id = text(attributes.id);
  const kind = kindOf(type);
  const claims = claimsOf(type, attributes);
  // Calls name a resource by its generated id where it has one, and its name is then just a word that tags share.
  const own = [
    ...valuesOf(OWN_ATTRIBUTES.filter((name) => name !== "name" || !GENERATED_ID.test(id))),
    ...(kind ? [idOf(kind, attributes) ?? "", kind.alsoKnownAs?.(attributes) ?? ""] : []),
    ...claims.flatMap((claim) => (claim.field === "*" ? claim.id : [])),
  ];
  const claimed = claims.flatMap((claim) => (claim.field === "*" ? [] : claim.id));
  const standsAlone = Boolean(attributes.arn || attributes.self_link) || /^(projects|\/subscriptions)\//.test(id);
  const referred = standsAlone ? [] : valuesOf(Object.keys(attributes).filter((name) => REFERENCE.test(name)));
  // Azure records a subnet's change on its network.
  const top = topResourceIdOf(id);
  if (top && top !== id.toLowerCase()) claimed.push(top);
  const parents = (claimed.length > 0 ? claimed : referred).flatMap((name) => keysOf(name, service));

  const roles = new Map<string, NameRole>();
  for (const { key, isUnique } of own.flatMap((name) => keysOf(name, service)))
    roles.set(key, parents.length === 0 ? "own" : isUnique ? "part" : "label");
  for (const { key } of parents) roles.set(key, "parent");
  return [...roles].map(([key, role]) => ({ key, role }));
}

/** `accounts` has the account that a scan read each address in, for those whose attributes name none. */
export function namesIn(state: State, accounts: ReadonlyMap<string, string | undefined>): Name[] {
  const instances = cloudInstances(state);
  const serviceOf = servicesIn(instances);
  const uses = new Map(providerUses(state).map((use) => [use.key, use]));
  const services = new Map<string, Name>();
  const names = instances.flatMap((instance) => {
    const { address, type, attributes, provider } = instance;
    const own = accountRegionOf(type, attributes);
    const account = own.account || accounts.get(address) || uses.get(providerKey(provider))?.account || "";
    const place = { account, region: own.region ?? "" };
    const service = serviceOf(type);
    const key = keyOf(`\n${service}`);
    services.set(`${key} ${account} ${place.region}`, { ...place, key, address: "", role: "own" });
    return namesOfInstance(instance, service).map((name) => ({ ...name, ...place, address }));
  });
  return [...names, ...services.values()];
}
