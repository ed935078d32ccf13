/** The built-in severity rules. They go by names and values that providers share, so they need no list of types. */
import { isObject, type Json } from "../base/json";
import type { Severity } from "./severity";
import type { FieldChange, ResourceResult } from "./types";

interface Rule {
  name: string;
  /** As the settings screen says it. */
  when: string;
  severity: Severity;
  applies(resource: ResourceResult, change: FieldChange | undefined): boolean;
}

/** A change, or one value inside a changed block. `name` is the last step of `field`. */
interface Setting extends Pick<FieldChange, "field" | "declared" | "live" | "added" | "removed"> {
  type: string;
  name: string;
}

/** Matches whole words of a name in snake case, so `log` is found in `access_log.enabled` and not in `login`. */
const words = (choices: string): RegExp => new RegExp(`(^|[_.])(${choices})($|[_.])`);

const ON = /^(true|on|enabled?|enforced|required|active)$/i;
const OFF = /^(false|0|off|disabled?|suspended|inherited|optional|inactive|none)$/i;
const SWITCH = words("enabled?|status|state");
const COSMETIC = /^(metadata\.)?(tags|tags_all|labels|annotations|description)\b/;

const WORLD = /(?<![\d.])0\.0\.0\.0\/0|(?<![\da-f:])::\/0|"source_address_prefix":"(\*|Internet)"/;
const FIREWALL_TYPE = words("security_group|security_rule|firewall|network_acl");
const AZURE_WORLD = /^(\*|Internet)$/;
const ALLOW_LIST = words("public_access_cidrs|authorized_(ip_ranges|networks)|allowed_(ips?|cidrs?)|ip_rules");
const NOT_INBOUND = words("egress|outbound|destination");
const NOT_ALLOWING = /"(Deny|Outbound)"/i;
const ROUTE = words("routes?");
const INTERNET_GATEWAY = /\bigw-|default-internet-gateway|(^|")Internet("|$)/;

const PUBLIC = words("public|publicly|publicAccess|anonymous|unauthenticated|ipv4_enabled|invoker_iam_disabled");
const KEEPS_PRIVATE =
  /^(block|ignore|restrict)_public_|^public_access_prevention$|^(internal|authorization(_type)?)$|^enable_private_/;
const EVERYONE =
  /Principal"\s*:\s*(?:\{[^}]*?|\[[^\]]*?)?"\*"|\ball(Authenticated)?Users\b|global\/AuthenticatedUsers|^public-read/i;

const POLICY = /(^|_)policy$|(^|_)policy_(arns|document|data)$/;
const IDENTITY = words("iam|role_binding|role_assignment");
const GRANT = words("members?|groups|users|roles|subject|access_keys?");
const WAY_IN = /^(grant|permissions|function_url|iam_members|role_assignments)$/;
const MOVES_DATA = /^(replication_configuration|lifecycle_rule)$/;
const KEY = words("kms|key_vault_key");
const LOGGING = words("logs?|logging|audit|cloudtrail|guardduty");
const PROTECTION = words(
  "protection|encrypt(ed|ion)?|sse|key_rotation|disable_api_termination|versioning|backup|point_in_time_recovery|mfa|https|http_tokens|require_ssl",
);

const text = (value: Json | undefined): string => (typeof value === "string" ? value : JSON.stringify(value ?? null));
const isEmpty = (value: Json): boolean => ["null", "", "[]", "{}"].includes(text(value));
const isOn = (value: Json): boolean => ON.test(text(value));
const isOff = (value: Json): boolean => isEmpty(value) || OFF.test(text(value));
const turnedOn = ({ declared, live }: Setting): boolean => isOn(live) && !isOn(declared);
const turnedOff = ({ declared, live }: Setting): boolean => isOff(live) && !isOff(declared);

/** Whether the cloud holds a match that the code does not. */
function gained({ added, live, declared }: Setting, pattern: RegExp): boolean {
  if (added) return added.some((item) => pattern.test(text(item)) && !NOT_ALLOWING.test(text(item)));
  return pattern.test(text(live)) && !pattern.test(text(declared));
}

function widened({ added, removed }: Setting): boolean {
  if (!added && !removed) return true;
  const denies = (statement: Json): boolean => /"Deny"/i.test(text(statement));
  return (added ?? []).some((statement) => !denies(statement)) || (removed ?? []).some(denies);
}

function isInbound({ type, field }: Setting): boolean {
  if (NOT_INBOUND.test(`${type}.${field}`)) return false;
  return ALLOW_LIST.test(field) || FIREWALL_TYPE.test(type);
}

function madePublic(setting: Setting): boolean {
  if (KEEPS_PRIVATE.test(setting.name)) return turnedOff(setting);
  return (
    (PUBLIC.test(setting.name) && turnedOn(setting)) ||
    gained(setting, /"authorization_type":"NONE"/) ||
    gained(setting, EVERYONE)
  );
}

function stoppedLogging(setting: Setting): boolean {
  const { type, field, name, removed = [] } = setting;
  if (/^disabled?($|_)/.test(name)) return LOGGING.test(`${type}.${field}`) && turnedOn(setting);
  // A retention of 0 keeps logs for ever.
  if (/retention/.test(name)) return false;
  if (LOGGING.test(field)) return turnedOff(setting) || (/log_types|logs_exports/.test(name) && removed.length > 0);
  return LOGGING.test(type) && SWITCH.test(name) && turnedOff(setting);
}

/** A block that was added or removed whole is one change, so the values inside it are rated too. */
function settingsOf(setting: Setting): Setting[] {
  const [declared, live] = [setting.declared, setting.live].map((value) => {
    const only = Array.isArray(value) && value.length === 1 ? value[0]! : value;
    return isEmpty(only) ? {} : only;
  });
  if (!isObject(declared) || !isObject(live) || setting.added?.some((item) => NOT_ALLOWING.test(text(item))))
    return [setting];
  const inside = Object.keys({ ...declared, ...live }).flatMap((name) => {
    const values = { declared: declared[name] ?? null, live: live[name] ?? null };
    if (text(values.declared) === text(values.live)) return [];
    return settingsOf({ type: setting.type, field: `${setting.field}.${name}`, name, ...values });
  });
  return [setting, ...inside];
}

const onSetting =
  (test: (setting: Setting) => boolean): Rule["applies"] =>
  ({ type }, change) =>
    change !== undefined && settingsOf({ ...change, type, name: change.field.split(".").at(-1)! }).some(test);

/** The first rule that applies decides. */
export const BUILT_IN_RULES: Rule[] = [
  {
    name: "A tag, label or description",
    when: "Only such a field differs",
    severity: "low",
    applies: (_, change) => COSMETIC.test(change?.field ?? ""),
  },
  {
    name: "Opened to the internet",
    when: "A firewall's inbound rule, or a list of allowed addresses, gains every address",
    severity: "critical",
    applies: onSetting(
      (setting) =>
        isInbound(setting) &&
        (gained(setting, WORLD) || (setting.name === "source_address_prefix" && gained(setting, AZURE_WORLD))),
    ),
  },
  {
    name: "Routed to the internet",
    when: "A route gains an internet gateway, where the code has none",
    severity: "critical",
    applies: onSetting(
      (setting) =>
        ROUTE.test(`${setting.type}.${setting.field}`) &&
        gained(setting, INTERNET_GATEWAY) &&
        !INTERNET_GATEWAY.test(text(setting.declared)),
    ),
  },
  {
    name: "Made public",
    when: "Public access is switched on, a block on it is off or gone, a policy or ACL gains everyone, or an unmanaged bucket is public",
    severity: "critical",
    applies: (resource, change) =>
      resource.exposure !== undefined ||
      (resource.status === "missing" && resource.type.endsWith("public_access_block")) ||
      onSetting(madePublic)(resource, change),
  },
  {
    name: "Access widened",
    when: "A policy gains an Allow, loses a Deny or is emptied, or there is a new attachment, member, key, grant or function URL",
    severity: "high",
    applies: onSetting(
      (setting) =>
        (POLICY.test(setting.field) && (isEmpty(setting.live) || widened(setting))) ||
        (((IDENTITY.test(setting.type) && GRANT.test(setting.field)) || WAY_IN.test(setting.field)) &&
          Boolean(setting.added?.length)),
    ),
  },
  {
    name: "Code or data at risk",
    when: "A function's code was replaced, or a bucket gains a replication or lifecycle rule",
    severity: "high",
    applies: onSetting(
      ({ field, added }) => field === "code_sha256" || (MOVES_DATA.test(field) && Boolean(added?.length)),
    ),
  },
  {
    name: "Key disabled",
    when: "An encryption key is no longer enabled",
    severity: "high",
    applies: onSetting(
      (setting) => KEY.test(setting.type) && /^(is_enabled|enabled|state)$/.test(setting.name) && turnedOff(setting),
    ),
  },
  {
    name: "Logging switched off",
    when: "A log, trail or audit setting is off or gone",
    severity: "high",
    applies: onSetting(stoppedLogging),
  },
  {
    name: "Protection switched off",
    when: "Encryption, key rotation, versioning, backups, MFA, HTTPS or deletion protection is off or gone",
    severity: "high",
    applies: onSetting((setting) => PROTECTION.test(setting.field) && turnedOff(setting)),
  },
  {
    name: "Missing from the cloud",
    when: "The resource is missing",
    severity: "high",
    applies: ({ status }) => status === "missing",
  },
  {
    name: "Outside the code",
    when: "The resource is orphaned or unmanaged",
    severity: "low",
    applies: ({ status }) => status === "orphaned" || status === "unmanaged",
  },
];

export const DEFAULT_RULE: Omit<Rule, "applies"> = {
  name: "A setting differs",
  when: "Anything else",
  severity: "medium",
};
