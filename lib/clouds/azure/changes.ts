/** Resource Graph's record of changes: what changed in the last 14 days, and who changed it. */
import { isObject, type JsonObject } from "../../base/json";
import { at, lastSegment, text } from "../../drift/attributes";
import type { CloudActor } from "../../report/types";
import { sinceLastApply, soleAuthor } from "../authorship";
import { label, timeOf } from "../event-records";
import type { ChangeEvent, EventActor } from "../events";
import type { ActorQuery } from "../session-types";
import type { Arm } from "./arm";
import { groupIdOf, subscriptionOf, topResourceIdOf } from "./arm-id";

interface Change {
  event: ChangeEvent;
  type: string;
  /** Of the properties that changed, in lower case. Their values may be secrets, and are not kept. */
  paths: string[];
}

export const TABLES = { resources: "resourcechanges", groups: "resourcecontainerchanges" };
const PARTS = ["security_rule", "role_assignments"];
const KEPT_MS = 14 * 86_400_000;

export function changesQuery(table: string, since: Date, target?: string): string {
  return [
    table,
    "extend changeTime = todatetime(properties.changeAttributes.timestamp), target = tostring(properties.targetResourceId)",
    `where changeTime >= datetime(${since.toISOString()})`,
    ...(target ? [`where target =~ ${JSON.stringify(target)}`] : []),
    "project id, properties, changeTime",
    "order by changeTime asc",
  ].join(" | ");
}

function actorOf(attributes: JsonObject, ownClientId: string | undefined): EventActor {
  const [who, client] = [attributes.changedBy, attributes.clientType].map((value) =>
    label(value).replace(/^(Unspecified|System)$/i, ""),
  ) as [string, string];
  const named = who ? { person: who, principal: who } : {};
  if (who && who.toLowerCase() === ownClientId) return { ...named, via: "suture" };
  if (/terraform|opentofu/i.test(client)) return { ...named, via: "terraform" };
  if (/portal/i.test(client)) return { ...named, via: "console" };
  if (/\bcli\b|powershell/i.test(client)) return { ...named, via: "cli" };
  return { ...named, via: "tool", ...(client && { tool: client }) };
}

/** Undefined for a row that is not understood, and for one in which only Azure's own bookkeeping moved. */
export function changeOf({ id, properties }: JsonObject, ownClientId?: string): Change | undefined {
  const [attributes, changes = {}] = [at(properties, "changeAttributes"), at(properties, "changes")];
  const target = text(at(properties, "targetResourceId"));
  const account = subscriptionOf(target);
  const time = timeOf(at(attributes, "timestamp"));
  if (!text(id) || !account || !time || !isObject(attributes)) return undefined;
  const type = text(at(properties, "changeType"));
  const all = Object.entries(isObject(changes) ? changes : {});
  const paths = all
    .filter(([, change]) => at(change, "changeCategory") !== "System")
    .map(([path]) => path.toLowerCase());
  if (type === "Update" && all.length > 0 && paths.length === 0) return undefined;

  const resourceType = label(at(properties, "targetResourceType"));
  const operation = label(attributes.operation).replace(/^Unspecified$/i, "") || `${resourceType}/write`;
  // Azure calls a create, an update and a change of tags alike a write.
  const isTagging = paths.length > 0 && paths.every((path) => /^tags\b/.test(path));
  const action =
    type === "Update"
      ? isTagging
        ? "Microsoft.Resources/tags/write"
        : operation
      : operation.replace(/[^/]*$/, type.toLowerCase());
  const event: ChangeEvent = {
    ...{ kind: "change", cloud: "azure", id: lastSegment(id), time, account, region: "" },
    service: resourceType.split("/")[0]!,
    action,
    actor: actorOf(attributes, ownClientId),
    candidates: [target],
  };
  return { event, type, paths };
}

const squeezed = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, "");

/** Those that could have made the finding, of `changes` in the order that they happened. */
function fitting(changes: Change[], { target, field, from }: ActorQuery): Change[] {
  const id = target.id.toLowerCase();
  const top = topResourceIdOf(id) ?? groupIdOf(id);
  // A child's changes are recorded on the resource that holds it.
  const child = id === top ? "" : `"${lastSegment(id)}"`;
  const pathsOf = ({ paths }: Change): string[] => paths.filter((path) => path.includes(child));
  if (!field) {
    const isRemoval = (change: Change): boolean =>
      change.event.action.endsWith("/delete") && pathsOf(change).length > 0;
    return changes.filter((change) => change.type === "Delete" || (child && isRemoval(change))).slice(-1);
  }
  if (/^tags\b/.test(field)) {
    const tag = field.toLowerCase();
    return changes.filter(({ paths }) => paths.some((path) => `${path}.`.startsWith(`${tag}.`))).slice(-1);
  }
  const word = squeezed(
    field
      .split(".")
      .at(-1)!
      .replace(/_enabled$/, ""),
  );
  const edits = changes.filter((change) => pathsOf(change).some((path) => !/^tags\b/.test(path)));
  // A stray rule is the work of whoever added one, and not of whoever edited another.
  const names = (path: string): boolean =>
    squeezed(path).includes(word) && (field !== "security_rule" || /\]\.(id|name)$/.test(path));
  const naming = edits.filter((change) => pathsOf(change).some(names));
  // Terraform names many fields differently from Azure. Then only the time since a clean scan ties an edit to one.
  return naming.length > 0 ? naming : from && !PARTS.includes(field) ? edits : [];
}

export async function findActor(arm: Arm, query: ActorQuery, ownClientId?: string): Promise<CloudActor | undefined> {
  const { target, from = new Date(Date.now() - KEPT_MS), to } = query;
  const id = target.id.toLowerCase();
  const isGroup = id === groupIdOf(id);
  const top = isGroup ? id : topResourceIdOf(id);
  // What is attached to a resource, such as a role assignment, is not recorded with it.
  if (!top || /\/providers\/|\|/.test(id.slice(top.length))) return undefined;
  const rows = await arm.query(changesQuery(isGroup ? TABLES.groups : TABLES.resources, from, top));
  const changes = rows
    .flatMap((row) => changeOf(row, ownClientId) ?? [])
    .filter(({ event }) => event.time <= to.toISOString());
  return soleAuthor(sinceLastApply(fitting(changes, query).map(({ event }) => event)));
}
