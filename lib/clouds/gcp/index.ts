import { UserError } from "../../base/user-error";
import { text, type Attributes } from "../../drift/attributes";
import { knownText } from "../../drift/declared";
import type { AccountConfig } from "../account";
import type { CloudModule } from "../driver";
import type { AccountRegion } from "../kind";
import { connectGoogle } from "./api";
import { ASSET_INDEX } from "./assets";
import { computeInstance } from "./compute";
import { GOOGLE_EVENTS } from "./events";
import { auth, firestore, firstGeneration, secondGeneration } from "./firebase";
import { IAM_PARENTS, iamClaims } from "./iam";
import { accountRegion, CONTAINER } from "./names";
import { GOOGLE_PROVIDER, terraformEnvironment } from "./provider";
import { runClaims, runMember, runParent, runService } from "./run";
import { sqlInstance } from "./sql";

/** Their provider takes a 403 for "gone". Finding another in the same list shows that the list can be read. */
const DENIED_LOOKS_GONE = ["google_service_account_key", "google_cloud_identity_group_membership"];

function ambient(places: AccountRegion[]): AccountConfig {
  const { env } = process;
  const project =
    places.find((one) => one.account)?.account || env.GOOGLE_PROJECT || env.GOOGLE_CLOUD_PROJECT || env.GCLOUD_PROJECT;
  if (!project) throw new UserError("Set GOOGLE_PROJECT to the id of the Google Cloud project.");
  const regions = [...new Set([...places.map((one) => one.region), env.GOOGLE_REGION])].filter(
    (region) => !!region,
  ) as string[];
  return {
    cloud: "gcp",
    project,
    regions,
    endpoint: env.SUTURE_GOOGLE_ENDPOINT || undefined,
    read: { method: "ambient" },
    write: { method: "ambient" },
  };
}

export const GCP: CloudModule = {
  cloud: "gcp",
  typePrefix: "google_",
  kinds: [computeInstance, sqlInstance, runService, runMember, firstGeneration, secondGeneration, firestore, auth],
  accountRegion,
  parents: [...IAM_PARENTS, runParent],
  index: ASSET_INDEX,
  spansAccounts: { containers: CONTAINER },
  backendClaims: ({ type, bucket }) =>
    type === "gcs" && bucket ? [{ type: "google_storage_bucket", id: bucket, field: "*" }] : [],
  claims: (type, attributes) => [...runClaims(type, attributes), ...iamClaims(type, attributes)],
  hasClaims: (type) => /^google_(cloud_run_|project_iam_|storage_bucket_(iam_|acl|access_control))/.test(type),
  blockAccount: (block) => ({ account: knownText(block, "project"), region: knownText(block, "region") }),
  // Ids start with the zone or region, where they have one.
  isIdInRegion: (id, region) => !id.includes("/") || id.startsWith(`${region}/`) || id.startsWith(`${region}-`),
  dataSources: { constant: /^google_project$/ },
  doubtAbsence({ type, attributes, found }) {
    const listOf = ({ id }: Attributes): string => text(id).replace(/[^/]*$/, "");
    const isProven = !DENIED_LOOKS_GONE.includes(type) || found.some((other) => listOf(other) === listOf(attributes));
    return isProven ? undefined : "its provider says the same when it is denied access. Look for it in the console";
  },
  auditLog: "all",
  events: GOOGLE_EVENTS,
  ambient,
  connect: connectGoogle,
  provider: GOOGLE_PROVIDER,
  credentialVariables: /^(GOOGLE|GCLOUD|CLOUDSDK)_/,
  terraformEnvironment,
};
