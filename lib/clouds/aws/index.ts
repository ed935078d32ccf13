import { text, type Attributes } from "../../drift/attributes";
import type { AccountConfig } from "../account";
import type { CloudModule } from "../driver";
import type { Place } from "../kind";
import { awsClaims } from "./claims";
import { connectAws } from "./driver";
import { AWS_KINDS } from "./kinds";
import { parseArn } from "./partition";
import { AWS_PROVIDER, terraformEnvironment } from "./provider";

function place(type: string, attributes: Attributes): Place {
  const arn = parseArn(text(attributes.arn)) ?? parseArn(text(attributes.id));
  // A subscription's ARN is in its topic's account, which need not be the subscriber's.
  const account = type === "aws_sns_topic_subscription" ? text(attributes.owner_id) : arn?.account;
  return {
    account: /^\d{12}$/.test(account ?? "") ? account : undefined,
    region: arn?.region || text(attributes.region) || undefined,
  };
}

function ambient(places: Place[]): AccountConfig {
  const named = places.flatMap(({ region }) => (region ? [region] : []));
  const fallback = process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION || "us-east-1";
  const regions = named.length > 0 ? [...new Set(named)] : [fallback];
  return { cloud: "aws", regions, read: { method: "ambient" }, write: { method: "ambient" } };
}

export const AWS: CloudModule = {
  cloud: "aws",
  typePrefix: "aws_",
  kinds: AWS_KINDS,
  place,
  claims: awsClaims,
  ambient,
  connect: connectAws,
  provider: AWS_PROVIDER,
  credentialVariables: /^AWS_/,
  terraformEnvironment,
};
