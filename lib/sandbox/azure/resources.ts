/** The stand-in's resources. Like Resource Manager, it stores what is put at an id and ignores the id's case. */
import { randomUUID } from "node:crypto";
import { isObject, type Json, type JsonObject } from "../../base/json";
import { blocks, text } from "../../drift/attributes";

export interface Resource extends JsonObject {
  id: string;
  name: string;
  type: string;
  properties: JsonObject;
}

export interface Author {
  changedBy: string;
  clientType: string;
}

export const GROUP_TYPE = "Microsoft.Resources/resourceGroups";

/** The children that a resource shows among its properties, and that a PUT of it replaces. */
const EMBEDDED: Record<string, string> = {
  "microsoft.network/networksecuritygroups": "securityRules",
  "microsoft.network/routetables": "routes",
  "microsoft.network/virtualnetworks": "subnets",
};

const PORTAL: Author = { changedBy: "on-call@example.com", clientType: "Azure Portal" };

function typeOf(id: string): string {
  const [namespace, ...rest] = /.*\/providers\/(.*)/i.exec(id)?.[1]!.split("/") ?? [];
  return namespace ? [namespace, ...rest.filter((_, at) => at % 2 === 0)].join("/") : GROUP_TYPE;
}

/** The resource that Resource Graph knows this one by. */
function trackedId(id: string): string {
  return /^.*\/providers\/[^/]+\/[^/]+\/[^/]+/i.exec(id)?.[0] ?? id;
}

export class Resources {
  /** Rows of Resource Graph's tables of changes. */
  readonly changes: JsonObject[] = [];
  private readonly stored = new Map<string, Resource>();

  get(id: string): Resource | undefined {
    const resource = this.stored.get(id.toLowerCase());
    const children = resource && EMBEDDED[resource.type.toLowerCase()];
    if (!children) return resource;
    return { ...resource, properties: { ...resource.properties, [children]: this.list(`${id}/${children}`) } };
  }

  list(collection: string): Resource[] {
    const prefix = `${collection.toLowerCase()}/`;
    const keys = [...this.stored.keys()].filter((key) => key.startsWith(prefix) && !key.includes("/", prefix.length));
    return keys.map((key) => this.get(key)!);
  }

  /** The groups, and the resources that have a location of their own. */
  tracked(): Resource[] {
    return [...this.stored.values()].filter(({ location }) => location);
  }

  put(id: string, body: JsonObject, author = PORTAL): Resource {
    this.recording(id, author, () => this.store(id, body));
    return this.get(id)!;
  }

  /** Tags are replaced whole, and properties one by one. */
  patch(id: string, body: JsonObject, author = PORTAL): Resource {
    const before = this.get(id)!;
    const properties = { ...before.properties, ...(isObject(body.properties) && body.properties) };
    return this.put(id, { ...before, ...body, properties }, author);
  }

  delete(id: string, author = PORTAL): void {
    this.recording(id, author, () => this.remove(id));
  }

  private store(given: string, body: JsonObject): void {
    const id = this.stored.get(given.toLowerCase())?.id ?? given;
    const type = typeOf(id);
    const properties: JsonObject = {
      ...(isObject(body.properties) && body.properties),
      provisioningState: "Succeeded",
    };
    const children = EMBEDDED[type.toLowerCase()];
    if (children) {
      this.remove(`${id}/${children}`);
      for (const child of blocks(properties[children])) this.store(`${id}/${children}/${text(child.name)}`, child);
    }
    if (/roleAssignments$/i.test(type)) properties.scope = id.replace(/\/providers\/Microsoft.Authorization\/.*/i, "");
    this.stored.set(id.toLowerCase(), { ...body, id, name: id.split("/").at(-1)!, type, properties });
  }

  private remove(id: string): void {
    for (const key of this.stored.keys()) if (`${key}/`.startsWith(`${id.toLowerCase()}/`)) this.stored.delete(key);
  }

  private recording(id: string, author: Author, change: () => void): void {
    const before = this.get(trackedId(id));
    change();
    const after = this.get(trackedId(id));
    const target = after ?? before;
    if (!target?.location) return;
    const changeType = !before ? "Create" : after ? "Update" : "Delete";
    const [old, now] = [leavesOf(before), leavesOf(after)];
    const paths = before && after ? [...new Set([...old.keys(), ...now.keys()])] : [];
    const changes = paths
      .filter((path) => old.get(path) !== now.get(path))
      .map((path): [string, Json] => [path, { previousValue: old.get(path) ?? null, newValue: now.get(path) ?? null }]);
    if (changeType === "Update" && changes.length === 0) return;
    const operation = `${typeOf(id)}/${this.get(id) ? "write" : "delete"}`;
    this.changes.push({
      id: `${target.id}/providers/Microsoft.Resources/changes/${randomUUID()}`,
      properties: {
        targetResourceId: target.id,
        targetResourceType: target.type.toLowerCase(),
        changeType,
        changeAttributes: { ...author, operation, timestamp: new Date().toISOString() },
        changes: Object.fromEntries(changes),
      },
    });
  }
}

/** Each value by its path, as `properties.securityRules["ssh"].properties.access`. */
function leavesOf(value: Json | undefined, path = "", leaves = new Map<string, string>()): Map<string, string> {
  if (Array.isArray(value))
    value.forEach((item, at) => leavesOf(item, `${path}[${JSON.stringify(blocks(item)[0]?.name ?? at)}]`, leaves));
  else if (isObject(value))
    for (const [name, item] of Object.entries(value)) leavesOf(item, path ? `${path}.${name}` : name, leaves);
  else if (value != null) leaves.set(path, String(value));
  return leaves;
}
