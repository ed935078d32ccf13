import { isBlank, isObject, type Json, type JsonObject } from "../../base/json";
import { at, blocks, compact, isTrue, lastSegment, strings, text, type Attributes } from "../../drift/attributes";
import type { Claim, Field } from "../../drift/field";
import type { KindOf } from "../kind";
import { parentOf, type ParentOf } from "../part";
import { orAbsent, path, restStep } from "../rest";
import type { RevertRequest } from "../revert";
import type { Google } from "./api";

const SERVICE_TYPE = "google_cloud_run_v2_service";
const INVOKER = "roles/run.invoker";
const CONTAINER = "template.containers";
const [IMAGE, PORT] = [`${CONTAINER}.image`, `${CONTAINER}.ports.container_port`];
const [CPU, MEMORY] = [`${CONTAINER}.resources.limits.cpu`, `${CONTAINER}.resources.limits.memory`];
const [MIN, MAX] = ["template.scaling.min_instance_count", "template.scaling.max_instance_count"];

const pathOf = (project: Json | undefined, region: Json | undefined, name: string) =>
  path`v2/projects/${project}/locations/${region}/services/${name}`;
const readPolicy = (api: Google, name: string) =>
  api.get("run", `${pathOf(api.project, api.region, name)}:getIamPolicy?options.requestedPolicyVersion=3`);
const grants = (policy: Json | undefined, role: Json | undefined, member: string) =>
  blocks(at(policy, "bindings")).some(
    (binding) =>
      binding.role === role && strings(binding.members).some((one) => one.toLowerCase() === member.toLowerCase()),
  );
const objectAt = (source: Json | undefined, name: string) => blocks(at(source, name))[0] ?? {};

function shape(api: Google, raw: JsonObject): Attributes {
  const container = objectAt(raw, CONTAINER);
  const scaling = objectAt(raw, "template.scaling");
  const containers = [
    compact({
      image: container.image,
      ports: [compact({ container_port: at(container, "ports.containerPort") })],
      resources: [{ limits: objectAt(container, "resources.limits") }],
    }),
  ];
  return {
    project: api.project,
    location: api.region,
    name: lastSegment(raw.name),
    invoker_iam_disabled: raw.invokerIamDisabled === true,
    template: [
      {
        containers,
        scaling: [
          compact({ min_instance_count: scaling.minInstanceCount ?? 0, max_instance_count: scaling.maxInstanceCount }),
        ],
      },
    ],
    managed_by: objectAt(raw, "labels")["goog-managed-by"],
    raw,
  };
}

/** Google fills in what the code leaves out, and older providers do not record it. */
const recorded = (name: string, rule?: "quantity"): Field => ({
  name,
  rule,
  take: (value) => value || undefined,
  when: (state) => Boolean(at(state, name)),
});

/** The API replaces the whole service, so this is the live one with the wanted values put in. */
function wantedService({ live, value, changes, secret }: RevertRequest, invokerIamDisabled: boolean): JsonObject {
  const raw = structuredClone(live.raw) as JsonObject;
  const template = objectAt(raw, "template");
  const container = objectAt(raw, CONTAINER);
  const within = (parent: JsonObject, name: string) =>
    (isObject(parent[name]) ? parent[name] : (parent[name] = {})) as JsonObject;
  if (changes(IMAGE)) container.image = text(value(IMAGE));
  if (changes(PORT)) container.ports = [{ ...objectAt(container, "ports"), containerPort: Number(value(PORT)) }];
  if (changes(CPU)) within(within(container, "resources"), "limits").cpu = text(value(CPU));
  if (changes(MEMORY)) within(within(container, "resources"), "limits").memory = text(value(MEMORY));
  if (changes(MIN)) within(template, "scaling").minInstanceCount = Number(value(MIN));
  if (changes(MAX)) within(template, "scaling").maxInstanceCount = Number(value(MAX));
  // A revision's name cannot be used twice.
  if (changes(IMAGE, PORT, CPU, MEMORY, MIN, MAX)) delete template.revision;
  for (const [index, each] of blocks(template.containers).entries()) {
    for (const name of ["env", "args", "command"])
      if (each[name]) each[name] = secret(`containers[${index}].${name}`, each[name]);
  }
  if (raw.buildConfig) raw.buildConfig = secret("buildConfig", raw.buildConfig);
  return { ...raw, invokerIamDisabled };
}

function wantedPolicy(policy: JsonObject, open: boolean): JsonObject {
  const others = blocks(policy.bindings)
    .map((binding) =>
      binding.role === INVOKER
        ? { ...binding, members: strings(binding.members).filter((member) => member !== "allUsers") }
        : binding,
    )
    .filter((binding) => !isBlank(binding.members));
  return { ...policy, bindings: open ? [...others, { role: INVOKER, members: ["allUsers"] }] : others };
}

export const runService: KindOf<Google> = {
  cloud: "gcp",
  type: SERVICE_TYPE,
  identify: (own) => lastSegment(own.name),
  fields: [
    { name: IMAGE },
    recorded(PORT),
    recorded(CPU, "quantity"),
    recorded(MEMORY, "quantity"),
    { name: MIN, default: 0 },
    recorded(MAX),
    {
      // No attribute says this: the check is off, or everyone may invoke it. IAM resources that grant that claim it.
      name: "public",
      alsoReads: ["invoker_iam_disabled", "location"],
      default: false,
      reshaped: true,
      take: (open, own) => open ?? own.invoker_iam_disabled,
    },
  ],
  async *list(api) {
    for await (const page of api.pages("run", `v2/${api.parent}${path`/locations/${api.region}/services`}`))
      yield blocks(page.services).map((raw) => shape(api, raw));
  },
  get: (api, id) => api.find("run", pathOf(api.project, api.region, id)).then((raw) => raw && shape(api, raw)),
  details: [
    {
      fields: ["public"],
      async read(api: Google, live: Attributes): Promise<Attributes> {
        const policy = await readPolicy(api, text(live.name));
        return { policy, public: live.invoker_iam_disabled === true || grants(policy, INVOKER, "allUsers") };
      },
    },
  ],
  revert(request, { steps, costs }) {
    const { id, live, state, value, changes } = request;
    const self = pathOf(live.project, live.location, id);
    const open = value("public") === true;
    // Public again in the way that the code had it.
    const unchecked = changes("public")
      ? open && isTrue(state.invoker_iam_disabled)
      : live.invoker_iam_disabled === true;
    const deploys = changes(IMAGE, PORT, CPU, MEMORY, MIN, MAX);
    if (deploys) costs.push("Deploys a new revision.");
    if (deploys || unchecked !== live.invoker_iam_disabled)
      steps.push(restStep("run", `PATCH ${self}`, wantedService(request, unchecked), "Restore the service"));
    if (!changes("public")) return;
    if (!isObject(live.policy)) return request.refuse("The service's IAM policy could not be read.");
    if (!unchecked && open !== grants(live.policy, INVOKER, "allUsers")) {
      steps.push(
        restStep(
          "run",
          `POST ${self}:setIamPolicy`,
          { policy: wantedPolicy(live.policy, open) },
          open ? "Let everyone invoke it" : "Stop everyone from invoking it",
        ),
      );
    }
    costs.push(open ? "Opens the service to the internet." : "Callers without credentials are refused.");
  },
  inventory: true,
  foreign: (live) => !isBlank(live.managed_by),
  permissions: {
    read: ["run.services.get", "run.services.list", "run.services.getIamPolicy"],
    write: [
      "run.services.update",
      "run.services.setIamPolicy",
      "run.operations.get",
      "iam.serviceAccounts.actAs",
      "artifactregistry.repositories.downloadArtifacts",
    ],
  },
};

export const runParent: ParentOf<Google> = parentOf<Google>(runService, [
  {
    name: "public",
    owner: `${SERVICE_TYPE}_iam_member`,
    declare: [
      {
        parent: ["name", "name"],
        resources: ({ state: { id, project, location } }) => [
          {
            importId: `${text(id)} ${INVOKER} allUsers`,
            label: "public",
            arguments: { project: text(project), location: text(location), role: INVOKER, member: "allUsers" },
          },
        ],
      },
    ],
    exclusiveLists: (name) => [
      { type: `${SERVICE_TYPE}_iam_binding`, where: { name, role: INVOKER }, argument: "members" },
    ],
    alsoReads: [],
    heldBy: ["invoker_iam_disabled"],
    isUsuallyInline: true,
    permissions: ["run.services.getIamPolicy"],
    async read(api, id) {
      const policy = await readPolicy(api, id);
      return { policy, public: grants(policy, INVOKER, "allUsers") || null };
    },
  },
]);

export const runMember: KindOf<Google> = {
  cloud: "gcp",
  type: `${SERVICE_TYPE}_iam_member`,
  identify: (own) => `${lastSegment(own.name)}/${text(own.role)}/${text(own.member)}`,
  fields: [],
  async get(api, _id, { name, role, member }) {
    return grants(await orAbsent(readPolicy(api, lastSegment(name))), role, text(member))
      ? { name, role, member }
      : undefined;
  },
  permissions: { read: ["run.services.getIamPolicy"] },
};

export function runClaims(type: string, own: Attributes): Claim[] {
  // The first API's resource manages the same service.
  if (type === "google_cloud_run_service") return [{ type: SERVICE_TYPE, id: text(own.name), field: "*" }];
  if (!/^google_cloud_run_(v2_)?service_iam_/.test(type)) return [];
  const opens =
    [...strings(own.member), ...strings(own.members)].includes("allUsers") ||
    text(own.policy_data).includes('"allUsers"');
  return opens ? [{ type: SERVICE_TYPE, id: lastSegment(own.name ?? own.service), field: "public" }] : [];
}
