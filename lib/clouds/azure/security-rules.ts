/** The rules of a network security group, as parts of it. */
import type { Json, JsonObject } from "../../base/json";
import { at, type Attributes, blocks, compact, items, lastSegment, strings, text } from "../../drift/attributes";
import type { Claim } from "../../drift/field";
import type { PartOf } from "../part";
import { restStep, restWait } from "../rest";
import { type Arm, MANAGEMENT } from "./arm";
import { pathOf } from "./arm-id";

const VERSION = "2023-09-01";
const FIELD = "security_rule";
const OWNER = "azurerm_network_security_rule";
export const SECURITY_GROUP = "azurerm_network_security_group";

const SIDES = ["source", "destination"];
const ADDRESSES = ["port_range", "port_ranges", "address_prefix", "address_prefixes"];
const GROUP_IDS = SIDES.map((side) => `${side}_application_security_group_ids`);
const SETTINGS = [
  ...["priority", "direction", "access", "protocol", "description"],
  ...SIDES.flatMap((side) => ADDRESSES.map((name) => `${side}_${name}`)),
];

const apiName = (name: string): string =>
  name.replace(/_ids$/, "s").replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase());

/** The same for a state's rule, the provider's and our own read's. */
function comparable(rule: Attributes): JsonObject {
  const values = ["name", ...SETTINGS, ...GROUP_IDS].map((name) => {
    const value = rule[name];
    return [name, Array.isArray(value) ? strings(value).sort() : value] as const;
  });
  return compact(Object.fromEntries(values));
}

function fromApi({ name, properties }: JsonObject): JsonObject {
  const own = (setting: string): Json | undefined => at(properties, apiName(setting));
  // Azure keeps the case in which a protocol was given.
  const protocol = text(own("protocol"));
  return comparable({
    name,
    ...Object.fromEntries(SETTINGS.map((setting) => [setting, own(setting)])),
    ...Object.fromEntries(GROUP_IDS.map((setting) => [setting, blocks(own(setting)).map(({ id }) => text(id))])),
    protocol: protocol.charAt(0).toUpperCase() + protocol.slice(1).toLowerCase(),
  });
}

function toApi(rule: JsonObject): JsonObject {
  const settings = SETTINGS.map((name) => [apiName(name), rule[name]] as const);
  const groups = GROUP_IDS.map((name) => [apiName(name), items(rule[name]).map((id) => ({ id }))] as const);
  return { properties: compact(Object.fromEntries<Json | undefined>([...settings, ...groups])) };
}

/** Services with a delegated subnet, and Defender's just-in-time access, keep rules of their own. */
const SERVICE_RULE = /^(Microsoft\.[\w.-]+_UseOnly_|(MicrosoftDefenderForCloud|SecurityCenter)-JITRule)/;

/** Anyone can give a rule such a name, so one that lets everybody in is never taken for a service's. */
function isServiceRule(item: Json): boolean {
  const rule = item as JsonObject;
  const sources = [rule.source_address_prefix, rule.source_address_prefixes].flatMap(strings);
  const isOpen = sources.some((source) => /^(\*|any|internet)$|\/0$/i.test(source));
  return SERVICE_RULE.test(text(rule.name)) && !(isOpen && rule.direction === "Inbound" && rule.access === "Allow");
}

export const SECURITY_RULES: PartOf<Arm> = {
  name: FIELD,
  rule: "set",
  owner: OWNER,
  isUsuallyInline: true,
  take: (rules) => (rules == null ? undefined : blocks(rules).map(comparable)),
  itemKey: (rule) => text(at(rule, "name")).toLowerCase(),
  isBuiltIn: isServiceRule,
  permissions: ["Microsoft.Network/networkSecurityGroups/read"],
  async read(arm, id) {
    const group = await arm.find(pathOf(id, VERSION));
    return group && { [FIELD]: blocks(at(group, "properties.securityRules")).map(fromApi) };
  },
  removal: {
    writes: ["write", "delete"].map((action) => `Microsoft.Network/networkSecurityGroups/securityRules/${action}`),
    calls({ id, delta }) {
      const { extra, lacking } = delta(FIELD);
      const targetOf = ({ name }: JsonObject): string => pathOf(`${id}/securityRules/${text(name)}`, VERSION);
      // A group takes one change at a time, and Azure answers before it has made it.
      const until = (rule: JsonObject, state: string, summary: string) =>
        restWait(MANAGEMENT, targetOf(rule), "properties.provisioningState", [state], summary);
      return [
        ...blocks(extra).flatMap((rule) => [
          restStep(MANAGEMENT, `DELETE ${targetOf(rule)}`, {}, `Delete the rule ${text(rule.name)}`, ["absent"]),
          { ...until(rule, "Deleted", "Wait until it is gone"), tolerate: ["absent"] },
        ]),
        ...blocks(lacking).flatMap((rule) => [
          restStep(MANAGEMENT, `PUT ${targetOf(rule)}`, toApi(rule), `Add the rule ${text(rule.name)}`),
          until(rule, "Succeeded", "Wait until it is in force"),
        ]),
      ];
    },
  },
  declare: [
    {
      parent: ["network_security_group_name", "name"],
      resources: ({ state, items: rules }) =>
        blocks(rules).map((rule) => ({
          importId: `${text(state.id)}/securityRules/${text(rule.name)}`,
          label: text(rule.name),
          arguments: { name: text(rule.name), resource_group_name: text(state.resource_group_name), ...rule },
        })),
    },
  ],
};

export function securityRuleClaims(type: string, { id }: Attributes): Claim[] {
  const group = type === OWNER && /^(.+)\/securityRules\/[^/]+$/i.exec(text(id))?.[1];
  if (!group) return [];
  const name = lastSegment(id);
  return [{ type: SECURITY_GROUP, id: group.toLowerCase(), field: FIELD, isIdGlobal: true, items: [{ name }] }];
}
