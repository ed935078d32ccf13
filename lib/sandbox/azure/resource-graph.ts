/** The stand-in's Resource Graph. It runs no KQL: it knows the tables, and the few conditions that Suture writes. */
import type { JsonObject } from "../../base/json";
import { at, text } from "../../drift/attributes";
import type { JsonReply } from "../json-server";
import { GROUP_TYPE, type Resources } from "./resources";

/** Small, so that every caller meets a second page. */
const PAGE_ROWS = 5;

export function answerQuery(resources: Resources, body: JsonObject): JsonReply {
  const query = text(body.query);
  const rows = rowsOf(resources, query);
  if (!rows) return { status: 400, body: { error: { code: "BadRequest", message: "The table is not known." } } };
  const start = Number(at(body, "options.$skipToken") ?? 0);
  const data = rows.slice(start, start + PAGE_ROWS);
  const more = start + PAGE_ROWS < rows.length && { $skipToken: String(start + PAGE_ROWS) };
  return { body: { totalRecords: rows.length, count: data.length, resultTruncated: "false", data, ...more } };
}

function rowsOf(resources: Resources, query: string): JsonObject[] | undefined {
  const [, container, changes] = /^resource(container)?(change)?s\b/.exec(query) ?? [];
  if (!/^resource/.test(query)) return undefined;
  const isInTable = (type: string): boolean => (type.toLowerCase() === GROUP_TYPE.toLowerCase()) === Boolean(container);
  if (!changes) {
    return resources
      .tracked()
      .filter(({ type }) => isInTable(type))
      .map(({ id, name, type, kind = "", managedBy = "", tags = null }) => ({
        // The real one often has a group's name in another case.
        id: container ? id : id.replace(/(?<=\/resourceGroups\/)[^/]+/i, (group) => group.toUpperCase()),
        type: container ? "microsoft.resources/subscriptions/resourcegroups" : type.toLowerCase(),
        ...{ name, kind, managedBy, tags },
      }));
  }
  const since = /changeTime >= datetime\((.*?)\)/.exec(query)?.[1] ?? "";
  const target = /target =~ "(.*?)"/.exec(query)?.[1]!.toLowerCase();
  return resources.changes.filter(
    ({ properties }) =>
      isInTable(text(at(properties, "targetResourceType"))) &&
      text(at(properties, "changeAttributes.timestamp")) >= since &&
      (!target || text(at(properties, "targetResourceId")).toLowerCase() === target),
  );
}
