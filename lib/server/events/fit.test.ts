import { expect, test } from "vitest";
import type { EventVia } from "../../clouds/events";
import { creatorAmong, culpritAmong, fits } from "./fit";

test.each([
  ["aws_security_group", "ingress", "AuthorizeSecurityGroupIngress", true],
  ["aws_security_group", "ingress", "RunInstances", false],
  ["aws_security_group", "ingress", "CreateTags", false],
  ["aws_security_group", "tags.Team", "CreateTags", true],
  ["aws_security_group", "", "DeleteSecurityGroup", true],
  ["aws_security_group", "", "DeleteTags", false],
  ["aws_eks_cluster", "version", "UpdateClusterVersion", true],
  ["aws_eks_cluster", "enabled_cluster_log_types", "CreateNodegroup", false],
  ["aws_eks_cluster", "tags.Team", "UpdateClusterConfig", false],
  ["aws_eks_cluster", "tags.Team", "UntagResource", true],
  ["aws_eks_cluster", "", "DeleteCluster", true],
  ["aws_eks_cluster", "", "DeleteAddon", false],
  ["google_pubsub_topic", "labels.team", "google.pubsub.v1.Publisher.UpdateTopic", true],
  ["google_compute_router", "description", "v1.compute.routers.patch", true],
  ["google_compute_router", "description", "v1.compute.instances.insert", false],
])("%s %s by %s: %s", (type, field, action, expected) => {
  expect(fits({ type, field, status: field ? "drift" : "missing" }, action)).toBe(expected);
});

test.each([
  ["dana:console dana:cli", "dana"],
  ["dana:console omar:console", undefined],
  ["dana:console deploy:terraform omar:cli", "omar"],
  ["dana:console deploy:terraform", "deploy"],
  ["dana:console revert:suture", undefined],
  ["", undefined],
])("the events %j name %s", (given, name) => {
  const events = (given.match(/\S+/g) ?? []).map((one) => {
    const [person, via] = one.split(":") as [string, EventVia];
    return { eventId: one, action: "UpdateClusterVersion", at: new Date(), actor: { person, via } };
  });
  expect(culpritAmong(events, { type: "aws_eks_cluster", field: "version", status: "drift" })?.name).toBe(name);
});

test.each([
  ["aws_instance", "RunInstances", true],
  ["aws_vpc", "CreateSubnet", false],
  ["aws_cloudwatch_log_group", "CreateLogStream", false],
  ["aws_iam_policy", "CreatePolicyVersion", false],
  ["aws_lambda_function", "CreateFunction", true],
  ["aws_db_instance", "CreateDBInstanceReadReplica", false],
  ["aws_ebs_snapshot", "CopySnapshot", false],
  ["google_compute_instance", "v1.compute.instances.insert", true],
  ["azurerm_virtual_network", "Microsoft.Network/virtualNetworks/create", true],
])("whether a new %s was made by %s", (type, action, isMaker) => {
  const by = (person: string) => ({ eventId: person, action, at: new Date(0), actor: { person, via: "cli" as const } });
  expect(creatorAmong([by("dana")], type)?.name).toBe(isMaker ? "dana" : undefined);
  expect(creatorAmong([by("dana"), by("omar")], type)).toBeUndefined();
});
