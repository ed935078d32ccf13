import { expect, test } from "vitest";
import { accountRegion } from "./names";

const LINK = "https://www.googleapis.com/compute/v1/projects/shop";

test.each([
  ["compute_disk", { project: "shop", zone: "europe-west1-b" }, "shop", "europe-west1"],
  ["bigquery_dataset", { project: "shop", location: "EU" }, "shop", ""],
  ["storage_bucket", { project: "shop", location: "US-EAST1" }, "shop", "us-east1"],
  ["kms_crypto_key", { id: "projects/shop/locations/us-east1/keyRings/a/cryptoKeys/b" }, "shop", "us-east1"],
  ["compute_network_peering", { id: "a/b", network: `${LINK}/global/networks/a` }, "shop", ""],
  ["project", { id: "projects/shop", project_id: "shop", org_id: "1" }, "shop", ""],
  ["apigee_environment", { id: "organizations/shop/environments/a" }, "shop", ""],
  ["secret_manager_secret_version", { id: "projects/42/secrets/a/versions/1" }, undefined, ""],
  ["storage_bucket_iam_member", { id: "b/assets/projects/other/roles/reader/allUsers" }, undefined, ""],
  ["folder", { id: "folders/7", parent: "organizations/1" }, "folders/7", ""],
  ["organization_iam_member", { id: "1/roles/viewer/allUsers", org_id: "1" }, "organizations/1", ""],
  ["billing_budget", { billing_account: "01A2B3-C4D5E6-F70819" }, "billingAccounts/01A2B3-C4D5E6-F70819", ""],
])("a google_%s with %j is in %s, %j", (type, attributes, account, region) => {
  expect(accountRegion(`google_${type}`, attributes)).toEqual({ account, region });
});
