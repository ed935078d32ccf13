/** The role assignments that are made on a resource itself, as parts of it. Inherited ones are not its own. */
import type { Json, JsonObject } from "../../base/json";
import { at, type Attributes, blocks, compact, lastSegment, text } from "../../drift/attributes";
import type { Claim } from "../../drift/field";
import type { PartOf } from "../part";
import { orAbsent, restStep } from "../rest";
import { CloudError } from "../transport";
import { type Arm, MANAGEMENT } from "./arm";
import { groupIdOf, pathOf } from "./arm-id";
import { terraformTypeOf } from "./types";

const VERSION = "2022-04-01";
const FIELD = "role_assignments";
const AUTHORIZATION = "providers/Microsoft.Authorization";
export const ROLE_HOLDERS = /^azurerm_(role_assignment|pim_active_role_assignment)$/;

const assignmentId = (scope: string, { name }: JsonObject): string =>
  `${scope}/${AUTHORIZATION}/roleAssignments/${text(name)}`;

/** Azure allows one assignment of a role to a principal in each scope. */
const keyOf = (item: Json): string =>
  `${text(at(item, "principal_id"))} ${lastSegment(at(item, "role_definition_id"))}`.toLowerCase();

/** The ids of the assignments that Privileged Identity Management has made for a few hours. */
async function activatedOn(arm: Arm, scope: string): Promise<string[]> {
  const target = pathOf(`${scope}/${AUTHORIZATION}/roleAssignmentScheduleInstances`, "2020-10-01");
  const instances = await arm.list(`${target}&$filter=atScope()`).catch((error: unknown) => {
    // A tenant with no licence for it refuses the call.
    if (error instanceof CloudError && [400, 403, 404].includes(error.reply.status ?? 0)) return [];
    throw error;
  });
  return instances
    .filter((one) => at(one, "properties.assignmentType") === "Activated")
    .map((one) => text(at(one, "properties.originRoleAssignmentId")).toLowerCase());
}

async function read(arm: Arm, scope: string): Promise<Attributes | undefined> {
  const target = pathOf(`${scope}/${AUTHORIZATION}/roleAssignments`, VERSION);
  const all = await orAbsent(arm.list(`${target}&$filter=atScope()`));
  if (!all) return undefined;
  const own = all.filter((one) => text(at(one, "properties.scope")).toLowerCase() === scope.toLowerCase());
  const activated = own.length > 0 ? await activatedOn(arm, scope) : [];
  const lasting = own.filter(({ id }) => !activated.includes(text(id).toLowerCase()));
  const assignments = lasting.map(async ({ name, properties }) => {
    const definition = text(at(properties, "roleDefinitionId"));
    const role = await arm.find(
      pathOf(`${scope}/${AUTHORIZATION}/roleDefinitions/${lastSegment(definition)}`, VERSION),
    );
    return compact({
      role: at(role, "properties.roleName"),
      principal_id: at(properties, "principalId"),
      name,
      role_definition_id: definition,
      description: at(properties, "description"),
      condition: at(properties, "condition"),
      condition_version: at(properties, "condition") ? at(properties, "conditionVersion") : undefined,
    });
  });
  return { [FIELD]: await Promise.all(assignments) };
}

function toApi({
  role_definition_id,
  principal_id,
  description,
  condition,
  condition_version,
}: JsonObject): JsonObject {
  const rest = { description, condition, conditionVersion: condition_version };
  return { properties: compact({ roleDefinitionId: role_definition_id, principalId: principal_id, ...rest }) };
}

export const ROLE_ASSIGNMENTS: PartOf<Arm> = {
  name: FIELD,
  rule: "set",
  owner: "azurerm_role_assignment",
  itemKey: keyOf,
  events: ["Microsoft.Authorization/roleAssignments/write"],
  permissions: ["Microsoft.Authorization/roleAssignments/read"],
  read,
  removal: {
    writes: ["write", "delete"].map((action) => `Microsoft.Authorization/roleAssignments/${action}`),
    calls({ id, delta }) {
      const { extra, lacking } = delta(FIELD);
      const targetOf = (item: JsonObject): string => pathOf(assignmentId(id, item), VERSION);
      const roleOf = ({ role }: JsonObject): string => `the role ${text(role)}`.trim();
      return [
        ...blocks(extra).map((item) =>
          restStep(MANAGEMENT, `DELETE ${targetOf(item)}`, {}, `Take ${roleOf(item)} from ${text(item.principal_id)}`),
        ),
        ...blocks(lacking).map((item) =>
          restStep(
            MANAGEMENT,
            `PUT ${targetOf(item)}`,
            toApi(item),
            `Give ${text(item.principal_id)} ${roleOf(item)}`,
            ["RoleAssignmentExists"],
          ),
        ),
      ];
    },
  },
  declare: [
    {
      parent: ["scope", "id"],
      resources: ({ parent, items }) =>
        blocks(items).map((item) => {
          const { role, name: _name, ...rest } = item;
          return { importId: assignmentId(parent, item), label: text(role), arguments: rest };
        }),
    },
  ],
};

export function roleClaims(type: string, { scope, principal_id, role_definition_id }: Attributes): Claim[] {
  if (!ROLE_HOLDERS.test(type)) return [];
  const id = text(scope).toLowerCase().replace(/\/$/, "");
  const [, armType = ""] = /\/providers\/([^/]+\/[^/]+)\/[^/]+$/.exec(id) ?? [];
  const parent = id === groupIdOf(id) ? "azurerm_resource_group" : terraformTypeOf(armType);
  const items = [compact({ principal_id, role_definition_id })];
  return parent ? [{ type: parent, id, field: FIELD, isIdGlobal: true, items }] : [];
}
