import type { Attributes } from "../../drift/attributes";
import { TAGS_FIELD } from "../../drift/field";
import type { KindOf } from "../kind";
import type { Aws } from "./api";
import { hasOwnerTag, isCloudFormations } from "./ownership";
import { permissionFor, type Service } from "./services";
import { readTags, tagChanges, type Tagging } from "./tags";

export type AwsKind = KindOf<Aws> & Pick<Declaration, "service" | "deletedBy" | "eventMarks">;

interface Declaration extends Omit<KindOf<Aws>, "cloud" | "permissions"> {
  service: Service;
  /** Adds the `tags` field, its read and its revert. */
  tagging?: Tagging;
  /** The calls that it makes: `DescribeVpcs`, or `iam:PassRole` for another service's. */
  reads: string[];
  writes?: string[];
  /** The CloudTrail events that remove it. */
  deletedBy: string[];
  /** For a part of another resource: what an event's request must mention to be about this part. */
  eventMarks?(state: Attributes): string[];
  /** Its type in CloudFormation, where a stack's resources of this type carry no tag that says so. */
  cloudFormationType?: string;
}

export function awsKind({ tagging, reads, writes = [], cloudFormationType, ...kind }: Declaration): AwsKind {
  const permissions = (...lists: (string[] | undefined)[]) =>
    lists.flatMap((list = []) => list.map((name) => (name.includes(":") ? name : permissionFor(kind.service, name))));
  const tagsOf = (api: Aws, live: Attributes, state: Attributes) => readTags(tagging!, api, live, state);
  const tagsDetail = {
    fields: ["tags"],
    read: async (api: Aws, live: Attributes, state: Attributes) => ({ tags: await tagsOf(api, live, state) }),
  };
  return {
    ...kind,
    cloud: "aws",
    fields: tagging ? [...kind.fields, { ...TAGS_FIELD, events: tagging.permissions.write }] : kind.fields,
    details: [...(kind.details ?? []), ...(tagging?.read ? [tagsDetail] : [])],
    events: [...writes.filter((name) => !name.includes(":")), ...(kind.events ?? [])],
    permissions: {
      read: permissions(reads, tagging?.permissions.read, tagging?.bulkType ? ["tag:GetResources"] : []),
      write: permissions(writes, tagging?.permissions.write),
    },
    revert(request, revert) {
      if (Object.keys(request.want).some((name) => name !== "tags")) kind.revert?.(request, revert);
      if (!tagging || !request.changes("tags")) return;
      revert.steps.push(...tagging.write(request, ...tagChanges(request)).filter((call) => call !== false));
    },
    async foreign(live, api) {
      if (await kind.foreign?.(live, api)) return true;
      if (cloudFormationType && (await isCloudFormations(api, live, cloudFormationType))) return true;
      return tagging !== undefined && hasOwnerTag(await tagsOf(api, live, {}));
    },
  };
}
