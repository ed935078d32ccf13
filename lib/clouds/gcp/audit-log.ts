/** Who made a change, from the Admin Activity log. */
import type { JsonObject } from "../../base/json";
import { at, blocks, lastSegment, strings, text, type Attributes } from "../../drift/attributes";
import type { CloudActor } from "../../report/types";
import { isApply, type LoggedCall, soleAuthor } from "../authorship";
import type { Memo } from "../driver";
import type { RestClient } from "../rest";
import type { ActorQuery } from "../session-types";
import { parseEntry } from "./events/message";
import { accountRegion, CONTAINER, IAM_TYPE, pathIn, pathsOf, withLocations } from "./names";

const RETENTION_MS = 400 * 86_400_000;
/** Google allows a project one call a second, so a busy resource must not hold up the others. */
const MOST_PAGES = 4;
const IAM_FIELDS = ["iam_members", "public"];
const PROJECT_ITSELF = ".";

interface Change extends LoggedCall {
  /** The last word of its action, in lower case: `setmachinetype`, `updatetopic`. */
  verb: string;
  /** What it did to an IAM policy, as `REMOVE role member`. */
  deltas: string[];
}

const isGrant = ({ verb }: Change): boolean => verb.startsWith("setiam");
const isCreation = ({ verb }: Change): boolean => /^(create|insert)/.test(verb);

export async function findActor(
  client: RestClient,
  memo: Memo,
  project: string,
  query: ActorQuery,
): Promise<CloudActor | undefined> {
  const { kind, target, field, to, from = new Date(to.getTime() - RETENTION_MS) } = query;
  const { state = {} } = target;
  const paths = loggedPaths(kind.type, state);
  if (paths.length === 0) return undefined;
  const { account = project } = accountRegion(kind.type, state);
  const holder = CONTAINER.test(account) ? account : `projects/${account}`;
  const conditions = paths.map((path) =>
    path === PROJECT_ITSELF ? `=${JSON.stringify(holder)}` : `:${JSON.stringify(lastSegment(path))}`,
  );
  const filter = [
    `logName=${JSON.stringify(`${holder}/logs/cloudaudit.googleapis.com%2Factivity`)}`,
    `timestamp>="${from.toISOString()}"`,
    `timestamp<="${to.toISOString()}"`,
    `(${[...new Set(conditions)].map((condition) => `protoPayload.resourceName${condition}`).join(" OR ")})`,
  ].join(" AND ");

  const isOfPolicy = IAM_TYPE.test(kind.type) || IAM_FIELDS.includes(field ?? "");
  const changes: Change[] = [];
  let pageToken = "";
  for (let pages = 0; pages < MOST_PAGES; pages++) {
    const body = { resourceNames: [holder], filter, orderBy: "timestamp desc", pageSize: 500, pageToken };
    const request = { service: "logging", method: "POST", path: "v2/entries:list", body, isRead: true };
    const page = await memo(JSON.stringify(body), () => client.send(request));
    changes.push(
      ...blocks(page.entries).flatMap((entry) => (paths.includes(pathOfEntry(entry)) ? changeIn(entry) : [])),
    );
    pageToken = text(page.nextPageToken);
    // The latest come first. An apply leaves a stray member alone, so only a field's search ends at one.
    const end = changes.findIndex((one) => isCreation(one) || (!isOfPolicy && !isGrant(one) && isApply(one)));
    const since = changes.slice(0, end < 0 ? undefined : end).filter((one) => isGrant(one) === isOfPolicy);
    const removal = field ? undefined : since.find((one) => removes(one, state, isOfPolicy));
    if (removal) return soleAuthor([removal]);
    if (end < 0 && pageToken) continue;
    if (!field) return undefined;
    since.reverse();
    return isOfPolicy ? soleAuthor(since.filter((one) => !isApply(one))) : editorOf(field, since);
  }
  return undefined;
}

/** Without the project, which a log may give by id, by number or not at all. */
function withinProject(path: string): string {
  return withLocations(path).replace(/^projects\/[^/]+\/?/, "") || PROJECT_ITSELF;
}

/** What the log may call the resource, or the one whose policy it is part of. */
function loggedPaths(type: string, state: Attributes): string[] {
  if (/^google_project(_iam_(member|binding|policy|audit_config))?$/.test(type)) return [PROJECT_ITSELF];
  if (type.replace(IAM_TYPE, "") === "google_storage_bucket")
    return [`buckets/${lastSegment(state.bucket ?? state.name)}`];
  if (type === "google_service_account")
    return strings([state.unique_id!, state.email!]).map((one) => `serviceAccounts/${one}`);
  const paths = pathsOf(state).map((path) => (state.role ? path.split(`/${text(state.role)}`)[0]! : path));
  return [...new Set(paths.map(withinProject))].filter((path) => path !== PROJECT_ITSELF);
}

function pathOfEntry(entry: JsonObject): string {
  const location = text(at(entry, "resource.labels.location"));
  // Cloud Run's first API, which the console uses, has namespaces.
  const name = text(at(entry, "protoPayload.resourceName")).replace(
    /^namespaces\/[^/]+/,
    () => `projects/_/locations/${location}`,
  );
  return name && withinProject(pathIn(name) || name);
}

function changeIn(entry: JsonObject): Change[] {
  const deltas = blocks(at(entry, "protoPayload.serviceData.policyDelta.bindingDeltas")).map(
    ({ action, role, member }) => [action, role, text(member).toLowerCase()].map(text).join(" "),
  );
  return parseEntry(entry).events.flatMap((event) =>
    event.kind === "change"
      ? { ...event, id: text(entry.insertId), verb: event.action.split(".").at(-1)!.toLowerCase(), deltas }
      : [],
  );
}

/** Compute's `deleteAccessConfig` deletes only a part, and other services' `DeleteTopic` the whole. */
function removes({ action, deltas }: Change, { role, member }: Attributes, isOfPolicy: boolean): boolean {
  if (isOfPolicy) return deltas.includes(`REMOVE ${text(role)} ${text(member).toLowerCase()}`);
  return /(^|\.)(delete|Delete\w*)$/.test(action);
}

/** A call that names the field, as `setLabels` does, rules out those that name something else. */
function editorOf(field: string, changes: Change[]): CloudActor | undefined {
  const words = field
    .split(".")[0]!
    .replace(/^(effective|terraform)_/, "")
    .split("_")
    .map((word) => word.replace(/s$/, ""));
  const namesIt = ({ verb }: Change): boolean => words.every((word) => verb.includes(word));
  const isUpdate = ({ verb }: Change): boolean => /^(update|patch|replace)/.test(verb);
  const fitting = changes.filter((one) => namesIt(one) || isUpdate(one));
  return changes.some(namesIt) || soleAuthor(changes) ? soleAuthor(fitting) : undefined;
}
