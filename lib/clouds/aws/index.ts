import type { DeclaredBody } from "../../code/hcl/types";
import { text, type Attributes } from "../../drift/attributes";
import { knownText } from "../../drift/declared";
import type { AccountConfig } from "../account";
import type { BlockAccount, CloudModule } from "../driver";
import type { AccountRegion } from "../kind";
import { awsClaims, hasAwsClaims } from "./claims";
import { connectAws } from "./driver";
import { AWS_EVENTS } from "./events";
import { AWS_IMPORT_RULES } from "./import-rules";
import { AWS_KINDS } from "./kinds";
import { AWS_LISTING } from "./listing";
import { parseArn } from "./partition";
import { AWS_PARENTS } from "./parts";
import { AWS_PROVIDER, terraformEnvironment } from "./provider";

function accountRegion(type: string, attributes: Attributes): AccountRegion {
  const arn = parseArn(text(attributes.arn)) ?? parseArn(text(attributes.id));
  // A subscription's ARN is in its topic's account, which need not be the subscriber's.
  const account = type === "aws_sns_topic_subscription" ? text(attributes.owner_id) : arn?.account;
  return {
    account: /^\d{12}$/.test(account ?? "") ? account : undefined,
    region: arn?.region || text(attributes.region) || undefined,
  };
}

function blockAccount(block: DeclaredBody): BlockAccount {
  const [region, profile] = [knownText(block, "region"), knownText(block, "profile")];
  const roleArn = knownText(block, "assume_role", 0, "role_arn");
  if (!roleArn) return { region, signIn: profile ? { method: "profile", profile } : undefined };
  const externalId = knownText(block, "assume_role", 0, "external_id");
  return { account: roleArn.split(":")[4], region, signIn: { method: "role", roleArn, externalId, profile } };
}

function ambient(places: AccountRegion[]): AccountConfig {
  const named = places.flatMap(({ region }) => (region ? [region] : []));
  const fallback = process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION || "us-east-1";
  const regions = named.length > 0 ? [...new Set(named)] : [fallback];
  return { cloud: "aws", regions, read: { method: "ambient" }, write: { method: "ambient" } };
}

export const AWS: CloudModule = {
  cloud: "aws",
  typePrefix: "aws_",
  kinds: AWS_KINDS,
  accountRegion,
  parents: AWS_PARENTS,
  listing: AWS_LISTING,
  importRules: AWS_IMPORT_RULES,
  claims: awsClaims,
  hasClaims: hasAwsClaims,
  backendClaims({ type, bucket, dynamodbTable }) {
    if (type !== "s3" || !bucket) return [];
    const table = dynamodbTable ? [{ type: "aws_dynamodb_table", id: dynamodbTable, field: "*" }] : [];
    return [{ type: "aws_s3_bucket", id: bucket, field: "*" }, ...table];
  },
  blockAccount,
  callerAccount: (type, { account_id }) => (type === "aws_caller_identity" && text(account_id)) || undefined,
  regionVariable: "AWS_REGION",
  globallyNamedTypes: /^aws_s3_bucket/,
  dataSources: {
    constant: /^aws_(caller_identity|partition|region|availability_zones|service_principal|vpc|subnet)$/,
    computed: ["aws_iam_policy_document"],
  },
  auditLog: "kinds",
  events: AWS_EVENTS,
  ambientNeedsProof: true,
  ambient,
  connect: connectAws,
  provider: AWS_PROVIDER,
  credentialVariables: /^AWS_/,
  terraformEnvironment,
};
