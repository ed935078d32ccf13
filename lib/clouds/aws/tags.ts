import { record, text, type Attributes } from "../../drift/attributes";
import { TAGS_FIELD } from "../../drift/field";
import { fieldValue } from "../../drift/field-values";
import { RULES } from "../../drift/rules";
import type { CloudCall, RevertRequest } from "../revert";
import type { Aws } from "./api";
import { step } from "./steps";

export type Tags = Record<string, string>;
type Pair = { Key?: string; Value?: string };

export interface Tagging {
  /** Absent when the listing carries the tags. */
  read?(api: Aws, live: Attributes): Promise<Tags>;
  /** Its resource type in the tagging API, which gives a hundred resources' tags in one call. */
  bulkType?: string;
  /** Either may be empty. */
  write(request: RevertRequest, put: Tags, remove: string[]): (CloudCall | false)[];
  permissions: { read?: string[]; write: string[] };
}

export function fromPairs(pairs: Pair[] | undefined): Tags {
  return Object.fromEntries((pairs ?? []).map(({ Key = "", Value = "" }) => [Key, Value]));
}

export function toPairs(tags: Tags): Required<Pair>[] {
  return Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
}

/** The usual pair of calls, one to set tags and one to remove them. */
export function tagCalls(
  set: (request: RevertRequest, tags: Tags, summary: string) => CloudCall,
  unset: (request: RevertRequest, keys: string[], summary: string) => CloudCall,
): Tagging["write"] {
  return (request, put, remove) => [
    Object.keys(put).length > 0 && set(request, put, `Set the tags ${Object.keys(put).join(", ")}`),
    remove.length > 0 && unset(request, remove, `Remove the tags ${remove.join(", ")}`),
  ];
}

export const EC2_TAGGING: Tagging = {
  write: tagCalls(
    ({ id }, tags, summary) => step("ec2", "CreateTags", { Resources: [id], Tags: toPairs(tags) }, summary),
    ({ id }, keys, summary) =>
      step("ec2", "DeleteTags", { Resources: [id], Tags: keys.map((Key) => ({ Key })) }, summary),
  ),
  permissions: { write: ["CreateTags", "DeleteTags"] },
};

/** The tagging API lags behind the services, so it may confirm the state's tags and is never the evidence of drift. */
export async function readTags(tagging: Tagging, api: Aws, live: Attributes, state: Attributes): Promise<Tags> {
  const { bulkType, read } = tagging;
  if (!read) return record(live.tags);
  if (bulkType && api.bulk) {
    const index = await api.shared(`tags ${bulkType}`, () => tagIndex(api, bulkType)).catch(() => undefined);
    const listed = index && (index.get(text(live.arn)) ?? {});
    if (listed && RULES.tags.same(fieldValue(TAGS_FIELD, state), listed)) return listed;
  }
  return read(api, live);
}

async function tagIndex(api: Aws, type: string): Promise<Map<string, Tags>> {
  const input = { ResourceTypeFilters: [type], ResourcesPerPage: 100 };
  const resources = await api.all("tag", "GetResources", input, (page) => page.ResourceTagMappingList);
  return new Map(resources.map(({ ResourceARN = "", Tags }) => [ResourceARN.replace(/:\*$/, ""), fromPairs(Tags)]));
}

export function tagChanges(request: RevertRequest): [put: Tags, remove: string[]] {
  const have = RULES.tags.entries!(request.live.tags);
  const want = RULES.tags.entries!(request.value("tags"));
  const put = [...want].filter(([key, value]) => have.get(key) !== value);
  return [Object.fromEntries(put), [...have.keys()].filter((key) => !want.has(key))];
}
