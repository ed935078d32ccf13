/** The members of a project's or a bucket's IAM policy, one role and member at a time. */
import type { Json, JsonObject } from "../../base/json";
import { at, blocks, compact, lastSegment, strings, text, type Attributes } from "../../drift/attributes";
import type { Claim } from "../../drift/field";
import { type Declaration, parentOf, type ParentOf, type PartOf } from "../part";
import { path } from "../rest";
import type { Google } from "./api";

const MEMBERS = "iam_members";
const PARENT_ARGUMENTS: Record<string, string> = { project: "project", storage_bucket: "bucket" };

function membersOf(bindings: Json | undefined): JsonObject[] {
  return blocks(bindings).flatMap((binding) =>
    strings(binding.members).map((member) =>
      compact({ role: binding.role, member, condition: text(at(binding, "condition.expression")).trim() }),
    ),
  );
}

/** Google ignores the case of an address. */
function memberKey(item: Json): string {
  const { role, member, condition } = item as JsonObject;
  return [role, text(member).toLowerCase(), condition].map(text).join(" ");
}

/** Anyone can give an account a service agent's name, so it must be in one of Google's own projects too. */
const AGENT_PROJECTS = [
  "gcp-sa-[\\w-]+",
  "compute-system|container-engine-robot|containerregistry|container-analysis|serverless-robot-prod|gcf-admin-robot",
  "dataflow-service-producer-prod|dataproc-accounts|cloudcomposer-accounts|cloud-(redis|filer|memcache-sa|tpu)|dlp-api",
  "service-networking|firebase-rules|gs-project-accounts|sourcerepo-service-accounts|[\\w-]+\\.google\\.com",
];
const AGENT_DOMAIN = new RegExp(`^(${AGENT_PROJECTS.join("|")})\\.iam$`);

function isGooglesOwn(item: Json, project: Attributes): boolean {
  const [role, member] = [text(at(item, "role")), text(at(item, "member"))];
  const [, name = "", domain = ""] = /^serviceAccount:(.+)@(.+)\.gserviceaccount\.com$/.exec(member) ?? [];
  const number = text(project.number);
  if (name === `service-${number}`)
    return AGENT_DOMAIN.test(domain) && /^roles\/.*(service_?agent|system)$/i.test(role);
  if (name === number && domain === "cloudbuild") return role === "roles/cloudbuild.builds.builder";
  if (name === number && domain === "cloudservices") return /^roles\/(editor|.*serviceAgent)$/i.test(role);
  const isDefaultAccount =
    (name === `${number}-compute` && domain === "developer") || (name === project.project_id && domain === "appspot");
  return isDefaultAccount && role === "roles/editor";
}

/** A new bucket gives its project's owners, editors and viewers these roles. */
function isBucketDefault(item: Json, bucket: Attributes): boolean {
  const [, group, project] = /^project(Owner|Editor|Viewer):(.+)$/.exec(text(at(item, "member"))) ?? [];
  const access = /^roles\/storage\.legacy(?:Bucket|Object)(Owner|Reader)$/.exec(text(at(item, "role")))?.[1];
  const isOwnProject = [bucket.project, bucket.project_number].map(text).includes(project ?? "-");
  return isOwnProject && access === (group === "Viewer" ? "Reader" : "Owner");
}

const members = { name: MEMBERS, rule: "set", itemKey: memberKey } as const;

const projectBindings = async (api: Google, id: string) => (await api.projectPolicy(id)).bindings;
const bucketPolicy = (api: Google, id: string) =>
  api.find("storage", `${path`storage/v1/b/${id}/iam`}?optionsRequestedPolicyVersion=3`);

/** Only the policy itself has a condition's title, which the import needs. */
function declareMembers(
  type: string,
  parent: Declaration<Google>["parent"],
  bindingsOf: (api: Google, id: string) => Promise<Json | undefined>,
  prefix = "",
): Pick<PartOf<Google>, "owner" | "declare" | "exclusiveLists"> {
  const declaration: Declaration<Google> = {
    parent,
    read: async (api, id) => ({ bindings: await bindingsOf(api, id) }),
    resources: ({ parent: id, items, details }) =>
      blocks(items).map((item) => {
        const [role, member] = [text(item.role), text(item.member)];
        const binding = blocks(details.bindings).find((one) => membersOf(one).map(memberKey).includes(memberKey(item)));
        const condition = blocks(binding?.condition).map(({ title, description, expression }) =>
          compact({ title, description, expression }),
        );
        return {
          importId: [prefix + id, role, member, ...strings(condition[0]?.title)].join(" "),
          label: `${lastSegment(role)} ${member.replace(/^\w+:|@.*$/g, "")}`,
          arguments: compact({ role, member, condition }),
          blocks: ["condition"],
        };
      }),
  };
  return {
    owner: `${type}_iam_member`,
    declare: [declaration],
    exclusiveLists: (id, item) => [
      { type: `${type}_iam_binding`, where: { [parent[0]]: id, role: text(at(item, "role")) }, argument: "members" },
    ],
  };
}

export const IAM_PARENTS: ParentOf<Google>[] = [
  parentOf<Google>({ cloud: "gcp", type: "google_project", global: true, identify: (own) => text(own.project_id) }, [
    {
      ...members,
      ...declareMembers("google_project", ["project", "project_id"], projectBindings),
      isBuiltIn: isGooglesOwn,
      permissions: ["resourcemanager.projects.getIamPolicy"],
      read: async (api, id) => ({ [MEMBERS]: membersOf(await projectBindings(api, id)) }),
    },
  ]),
  parentOf<Google>({ cloud: "gcp", type: "google_storage_bucket", global: true, identify: (own) => text(own.name) }, [
    {
      ...members,
      ...declareMembers(
        "google_storage_bucket",
        ["bucket", "name"],
        async (api, id) => (await bucketPolicy(api, id))?.bindings,
        "b/",
      ),
      isBuiltIn: isBucketDefault,
      permissions: ["storage.buckets.getIamPolicy"],
      async read(api, id) {
        const policy = await bucketPolicy(api, id);
        return policy && { [MEMBERS]: membersOf(policy.bindings) };
      },
    },
  ]),
];

/** A bucket's policy shows each entry of its ACL, such as `READER:group-web@example.com`, as a legacy role. */
function aclMembers(entry: string): JsonObject[] {
  const [, first = "", rest = "", entity = ""] = /^(\w)(\w+):(.+)$/.exec(entry) ?? [];
  const kind = entity.endsWith(".gserviceaccount.com") ? "serviceAccount" : "$1";
  const member = entity.replace(/^(user|group|domain)-/, `${kind}:`);
  return [{ role: `roles/storage.legacyBucket${first}${rest.toLowerCase()}`, member }];
}

export function iamClaims(type: string, own: Attributes): Claim[] {
  if (/^google_storage_bucket_(acl|access_control)$/.test(type)) {
    const entries = own.entity ? [`${text(own.role)}:${text(own.entity)}`] : strings(own.role_entity);
    const items = entries.flatMap(aclMembers);
    return [{ type: "google_storage_bucket", id: text(own.bucket), field: MEMBERS, isIdGlobal: true, items }];
  }
  const [, parent, form] = /^google_(project|storage_bucket)_iam_(member|binding|policy)$/.exec(type) ?? [];
  if (!parent) return [];
  const id = lastSegment(own[PARENT_ARGUMENTS[parent]!]);
  const claim = { type: `google_${parent}`, id, field: MEMBERS, isIdGlobal: true };
  if (form === "policy") return [claim];
  const binding = compact({ role: own.role, members: own.members ?? own.member, condition: own.condition });
  return [{ ...claim, items: membersOf(binding), isExclusive: form === "binding" }];
}
