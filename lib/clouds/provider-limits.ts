/** The updates that a provider plans in place, and that a revert must not make all the same. */
import { isBlank } from "../base/json";
import { at, isTrue, text, type Attributes } from "../drift/attributes";
import { compareVersions } from "../drift/rules/version";
import { type FieldMove, isLowered, type Row, sentencesOf } from "./costs";

export const SAVED_PLAN = "Revert it with a saved plan (--deep on the command line), or apply the stack.";

const UPLOADS = `The provider would upload its content again, from files that a revert does not have. ${SAVED_PLAN}`;
const NEW_ID = `That gives it a new id, which only Terraform can write to the state. ${SAVED_PLAN}`;
const FUNCTION_CODE = "filename source_code_hash code_sha256 s3_bucket s3_key s3_object_version architectures";

// prettier-ignore
const LIMITS: Row[] = [
  ["lambda_function", FUNCTION_CODE, `The provider would deploy the function's package again, which may not be the one that runs. ${SAVED_PLAN}`],
  ["s3_object s3_bucket_object google_storage_bucket_object azurerm_storage_blob", "*", ({ field }) => field !== "acl" && UPLOADS],
  ["synthetics_canary", "handler zip_file s3_bucket s3_key s3_version runtime_version", UPLOADS],
  ["ecs_service", "task_definition network_configuration", (_, live) => !["", "ECS"].includes(text(at(live, "deployment_controller.type"))) && "Its deployments belong to another controller. Deploy it there."],
  ["kubernetes_manifest", "manifest", ({ field, to }) => to === null && `An apply cannot remove ${field}, which another writer added. Remove it with kubectl, or accept it.`],
  ["helm_release", "*", `The provider would upgrade the whole release. ${SAVED_PLAN}`],
  ["cloudformation_stack", "*", (_, live) => !isBlank(live.template_url) && `The provider would deploy whatever is at template_url now. ${SAVED_PLAN}`],
  ["route_table_association main_route_table_association", "route_table_id", NEW_ID],
  ["network_acl_association", "network_acl_id", NEW_ID],
  ["iam_user iam_group iam_server_certificate", "name", NEW_ID],
  ["db_instance", "*", (_, live) => isTrue(at(live, "blue_green_update.enabled")) && `The provider would switch to a copy of the database. ${NEW_ID}`],
  ["db_instance rds_cluster", "backup_retention_period", (move) => isLowered(move) && Number(move.to) === 0 && `That would delete every automated backup. ${SAVED_PLAN}`],
  ["db_instance rds_cluster", "engine_version", ({ from, to }) => !text(from).startsWith(`${text(to)}.`) && compareVersions(to, from) < 0 && "A database engine cannot be downgraded. Accept the new version into the code."],
  ["db_instance ebs_volume", "allocated_storage size", (move) => isLowered(move) && "Storage cannot be made smaller. Accept the new size into the code."],
  ["google_compute_instance", "*", (_, live) => text(live.current_status).startsWith("SUSPEND") && "The VM is suspended, and stopping it would lose its memory. Resume or stop it first."],
];

/** The reason, and the way on. */
export function providerLimitOn(type: string, moves: FieldMove[], live: Attributes): string | undefined {
  return sentencesOf(LIMITS, type, moves, live)[0];
}
