import type { ListingRules } from "../../listing";
import { AWS_KINDS } from "../kinds";
import { hasOwnerTag } from "../ownership";
import { ARN_TYPES, typeOfRow } from "./arns";
import { LISTED_SERVICES } from "./services";
import { TYPE_RULES } from "./types";

/** `default` is the event bus, a subnet group or a vault; `default.mysql8.0` and `default:mysql-8-0` are groups. */
const BUILT_IN_NAME = /^(default($|[.:])|aws-controltower-)/i;

/** CloudTrail's name for a service, where IAM has another. */
const EVENT_SOURCES = new Map([["monitoring", "cloudwatch"]]);

function typesOfService(source: string): string[] {
  const service = EVENT_SOURCES.get(source) ?? source;
  const rowOf = <Row>(table: Record<string, Row>): Row | undefined =>
    Object.hasOwn(table, service) ? table[service] : undefined;
  const listed = rowOf(LISTED_SERVICES)?.types.split(" ") ?? [];
  const types = [
    ...AWS_KINDS.filter((kind) => kind.service === service).map(({ type }) => type),
    ...listed.map((start) => `aws_${start}${start.endsWith("_") ? "*" : ""}`),
    ...Object.values(rowOf(ARN_TYPES) ?? {}).map(typeOfRow),
    `aws.${service}.*`,
  ];
  return [...new Set(types)].sort();
}

export const AWS_LISTING: ListingRules = {
  source: "registry.terraform.io/hashicorp/aws",
  types: TYPE_RULES,
  // A service that is down or absent would otherwise hold its listing for minutes. Throttling is retried by the caller.
  settings: { max_retries: 2, retry_mode: "standard" },
  typesOfService,
  isForeign: (name, tags) => BUILT_IN_NAME.test(name) || hasOwnerTag(tags),
  absent: /NotFound(Exception|Fault)?\b|NoSuch[A-Z]|couldn't find resource|empty result|use the `aws_default_/,
};
