import { expect, test } from "vitest";
import { auditEntry } from "../../../e2e/integration/events/records";
import { findActor } from "./audit-log";

const VM = "projects/shop-prod/zones/europe-west1-b/instances/web";
const AGENTS = {
  deploy: "Terraform/1.14 terraform-provider-google/7.33",
  revert: "terraform-provider-google app/suture",
};

/** `calls` are `person:verb`, the earliest first. */
async function who(
  calls: string,
  field?: string,
  { type = "google_compute_instance", state = { id: VM }, call = {}, page = {} }: any = {},
) {
  const entries = calls.split(" ").map((one) => {
    const [person, verb] = one.split(":");
    const requestMetadata = { callerSuppliedUserAgent: AGENTS[person] ?? "Mozilla/5.0" };
    const made = { methodName: `v1.compute.instances.${verb}`, authenticationInfo: { principalEmail: person } };
    return auditEntry({ ...made, requestMetadata, ...call });
  });
  const client: any = { send: async () => ({ entries: entries.toReversed(), ...page }) };
  const query: any = { kind: { type }, target: { state }, field, to: new Date() };
  return (await findActor(client, (_, load) => load(), "shop-prod", query))?.name;
}

test.each([
  ["dana:setMachineType", "machine_type", "dana"],
  ["omar:stop dana:setMachineType omar:start lee:setLabels", "machine_type", "dana"],
  ["dana:setMachineType omar:update", "machine_type", undefined],
  ["omar:update deploy:update dana:update", "description", "dana"],
  ["dana:update deploy:setIamPolicy", "description", "dana"],
  ["omar:update omar:delete omar:insert dana:update", "description", "dana"],
  ["dana:update deploy:update", "description", undefined],
  ["dana:update revert:update", "description", undefined],
  ["dana:stop", "description", undefined],
  ["omar:stop dana:update", "desired_status", undefined],
  ["dana:setLabels", "terraform_labels.team", "dana"],
  ["dana:delete", undefined, "dana"],
  ["dana:deleteAccessConfig", undefined, undefined],
  ["omar:setIamPolicy deploy:setIamPolicy dana:setIamPolicy", "iam_members", undefined],
  ["omar:setIamPolicy deploy:setIamPolicy dana:update", "iam_members", "omar"],
])("after %s, %s is put down to %s", async (calls, field, name) => {
  expect(await who(calls, field)).toBe(name);
});

test.each([
  ["failed", { call: { status: { code: 7 } } }],
  ["is about a resource with a longer name", { call: { resourceName: `${VM}-2` } }],
  ["may have rivals on pages that were not read", { page: { nextPageToken: "more" } }],
])("a call that %s names nobody", async (_, more) => {
  expect(await who("dana:update", "description", more)).toBeUndefined();
});

test.each([
  ["google_storage_bucket", { name: "assets" }, "projects/_/buckets/assets"],
  ["google_service_account", { unique_id: "1049" }, "projects/-/serviceAccounts/1049"],
  ["google_secret_manager_secret", { id: "projects/shop-prod/secrets/key" }, "projects/42/secrets/key"],
  ["google_dns_managed_zone", { id: "projects/shop-prod/managedZones/public" }, "managedZones/public"],
  ["google_project", { project_id: "shop-prod" }, "projects/shop-prod"],
])("the log's own name for a %s is known", async (type, state, resourceName) => {
  expect(await who("dana:update", "labels.team", { type, state, call: { resourceName } })).toBe("dana");
});
