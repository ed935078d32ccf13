import type { Json } from "../base/json";
import type { FieldChange, ResourceResult } from "./types";

/** Rising; a finding stores the index. */
export const SEVERITIES = ["low", "medium", "high", "critical"] as const;
export type Severity = (typeof SEVERITIES)[number];

interface Rule {
  name: string;
  severity: Severity;
  applies(resource: ResourceResult, change: FieldChange | undefined): boolean;
}

const WORLD = /(?<![\d.])0\.0\.0\.0\/0|(?<![\da-f:])::\/0/;
const ANY_PRINCIPAL = /Principal"\s*:\s*(?:\{[^}]*?)?"\*"/i;
const PUBLIC_WHEN_ON =
  /(^|\.)(publicly_accessible|map_public_ip_on_launch|ipv4_enabled|invoker_iam_disabled|public|publicAccess)$/;
const PUBLIC_WHEN_OFF = /^(block_public_|ignore_public_|restrict_public_)/;
const PROTECTION = /deletion_protection|encrypted|enable_key_rotation|disable_api_termination|sse_enabled/;
const POLICY = /(^|_)policy$|^managed_policy_arns$/;

const text = (value: Json | undefined): string => (typeof value === "string" ? value : JSON.stringify(value ?? null));
const isEmpty = (value: Json): boolean => ["null", "", "[]", "{}"].includes(text(value));

/** Whether the cloud holds a match that the code does not. */
function gained({ added, live, declared }: FieldChange, pattern: RegExp): boolean {
  if (added) return added.some((item) => pattern.test(text(item)) && !/"Deny"/i.test(text(item)));
  return pattern.test(text(live)) && !pattern.test(text(declared));
}

function widened({ added, removed }: FieldChange): boolean {
  if (!added && !removed) return true;
  const denies = (statement: Json): boolean => /"Deny"/i.test(text(statement));
  return (added ?? []).some((statement) => !denies(statement)) || (removed ?? []).some(denies);
}

const onChange =
  (test: (change: FieldChange, resource: ResourceResult) => boolean): Rule["applies"] =>
  (resource, change) =>
    change !== undefined && test(change, resource);

/** The first rule that applies decides. docs/dashboard.md lists them. */
const RULES: Rule[] = [
  {
    name: "A tag, label or description",
    severity: "low",
    applies: onChange(({ field }) => /^(tags|labels|description)\b/.test(field)),
  },
  {
    name: "Opened to the internet",
    severity: "critical",
    applies: onChange(
      (change, { type }) =>
        /security_group|firewall/.test(type) && !/egress/.test(`${type} ${change.field}`) && gained(change, WORLD),
    ),
  },
  {
    name: "Made public",
    severity: "critical",
    applies: onChange(
      (change) =>
        (PUBLIC_WHEN_ON.test(change.field) && change.live === true) ||
        (PUBLIC_WHEN_OFF.test(change.field) && change.live === false) ||
        (POLICY.test(change.field) && gained(change, ANY_PRINCIPAL)),
    ),
  },
  {
    name: "Made public",
    severity: "critical",
    applies: ({ type, status }) => status === "missing" && type.endsWith("public_access_block"),
  },
  {
    name: "Policy widened or deleted",
    severity: "high",
    applies: onChange((change) => POLICY.test(change.field) && (isEmpty(change.live) || widened(change))),
  },
  {
    name: "Protection switched off",
    severity: "high",
    applies: onChange(({ field, live }) => PROTECTION.test(field) && live === false),
  },
  { name: "Missing from the cloud", severity: "high", applies: ({ status }) => status === "missing" },
  {
    name: "Outside the code",
    severity: "low",
    applies: ({ status }) => status === "orphaned" || status === "unmanaged",
  },
];

export function severityOf(resource: ResourceResult, change?: FieldChange): { severity: Severity; rule: string } {
  if (resource.violation) return { severity: resource.violation.severity, rule: resource.violation.title };
  const rule = RULES.find((candidate) => candidate.applies(resource, change));
  return rule ? { severity: rule.severity, rule: rule.name } : { severity: "medium", rule: "A setting differs" };
}
