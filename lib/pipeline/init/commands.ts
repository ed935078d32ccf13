import { posix } from "node:path";
import type { Target } from "./blueprint";
import { isInRepository } from "./suture-source";

export const CONFTEST_VERSION = "0.68.0";
export const POLICY_FOLDER = "policy";

/** Both CI systems run these, in the root's folder. */
export function commandsFor({ tool, dir }: Target): Record<"init" | "policy" | "apply", string> & { plan: string[] } {
  return {
    init: `${tool} init -input=false -lockfile=readonly`,
    plan: [
      `${tool} fmt -check -diff`,
      `${tool} validate`,
      // The read role cannot lock. Apply refuses a plan that the state has moved past.
      `${tool} plan -input=false -lock=false -out=tfplan`,
      `${tool} show -json tfplan > tfplan.json`,
    ],
    policy: `conftest test --policy ${posix.relative(`/${dir}`, `/${POLICY_FOLDER}`) || "."} tfplan.json`,
    apply: `${tool} apply -input=false -lock-timeout=5m tfplan`,
  };
}

/** Starts Suture in the root's folder. With `--package`, npx looks up no name. */
export function sutureCommand({ dir }: Target, source: string): string {
  const from = isInRepository(source) ? `./${posix.relative(`/${dir}`, `/${source}`)}` : source;
  return `npx --yes --package="${from}" -- suture`;
}

export const STARTER_POLICY = `package main

import rego.v1

# A starting point. conftest runs these rules on the JSON of every plan.

holds_data := {
	"aws_db_instance",
	"aws_dynamodb_table",
	"aws_rds_cluster",
	"aws_s3_bucket",
	"azurerm_storage_account",
	"google_sql_database_instance",
	"google_storage_bucket",
}

deny contains message if {
	some resource in input.resource_changes
	resource.type in holds_data
	"delete" in resource.change.actions
	message := sprintf("%s holds data and would be deleted", [resource.address])
}

deny contains message if {
	some resource in input.resource_changes
	resource.type == "aws_security_group"
	some rule in resource.change.after.ingress
	"0.0.0.0/0" in rule.cidr_blocks
	rule.from_port <= 22
	rule.to_port >= 22
	message := sprintf("%s opens SSH to the internet", [resource.address])
}
`;
