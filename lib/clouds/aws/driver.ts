import { UserError } from "../../base/user-error";
import type { Access, Account, ConfigOf } from "../account";
import type { Driver, ReadContext } from "../driver";
import { CloudError, type Transport } from "../transport";
import { Aws } from "./api";
import { AwsClients } from "./clients";
import { findActor } from "./cloudtrail";
import { surveyAws } from "./listing/survey";
import { parseArn, partitionOf } from "./partition";
import { keyVariables } from "./provider";
import { SDKS, type Output, type Service } from "./services";

export function connectAws(account: Account, access: Access, transport: Transport): Driver {
  const config = account.config as ConfigOf<"aws">;
  const home = config.regions[0]!;
  const clients = new AwsClients(config, account.secrets, access, transport);
  const api = (context: ReadContext) => new Aws(clients, context, config.regions);

  function explain(error: unknown): never {
    const auth = config[access];
    // GetCallerIdentity needs no permission, so a denial is of the role that was assumed for it.
    if (auth?.method !== "role" || !(error instanceof CloudError) || error.failure !== "denied") throw error;
    const advice = "Check its trust policy and external id, and that Suture's own identity has sts:AssumeRole.";
    throw new CloudError(`Could not assume ${auth.roleArn}. ${advice}`, "credentials");
  }

  return {
    regions: config.regions,
    api,
    async identity() {
      const stray = config.regions.find((region) => partitionOf(region) !== partitionOf(home));
      if (stray) throw new UserError(`${home} and ${stray} are in different partitions. Add an account for each.`);
      const reply = await clients.send("sts", "GetCallerIdentity", {}, home).catch(explain);
      const { Account, Arn = "" } = reply as Partial<Output<"sts", "GetCallerIdentity">>;
      if (!Account) throw new CloudError("The endpoint did not answer as AWS does. Check its address.", "unreachable");
      clients.account = Account;
      return {
        cloud: "aws",
        account: Account,
        principal: Arn,
        partition: parseArn(Arn)?.partition ?? partitionOf(home),
      };
    },
    providerCredentials: () => keyVariables(() => clients.keys()),
    send({ service, action, input }, region) {
      if (!Object.hasOwn(SDKS, service)) throw new UserError(`The plan names an unknown AWS service, ${service}.`);
      return clients.send(service as Service, action, withDates(input) as object, region);
    },
    whyHopeless: ({ action, until }, value) =>
      action === "DescribeInstances" && value === "stopped" && !until?.oneOf.includes(value)
        ? "The instance stopped again. With an encrypted volume, starting it needs kms:CreateGrant."
        : undefined,
    survey: (context) => surveyAws(api(context)),
    findActor: (query, context) => findActor(api(context), query),
  };
}

/** A plan is JSON, and the SDK wants `Date` objects for S3's lifecycle dates. */
function withDates(input: object): unknown {
  return JSON.parse(JSON.stringify(input), (key, value: unknown) =>
    key === "Date" && typeof value === "string" && /^\d{4}-\d\d-\d\dT00:00:00\.000Z$/.test(value)
      ? new Date(value)
      : value,
  );
}
