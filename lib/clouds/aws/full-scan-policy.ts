import { EVENTS_NAME } from "../event-setup";
import { LISTING_ACTIONS } from "./listing/services";
import { awsPolicy, type IamPolicy } from "./policies";

/**
 * What ReadOnlyAccess or a resource's own policy may allow, and no refresh needs. Left allowed, because the provider's
 * read of a common type calls them: `lambda:GetFunction`, which also links to the code, and `ssm:GetParameter`.
 */
const DATA_READS: Record<string, string> = {
  athena: "GetQueryResults GetQueryResultsStream",
  cloudtrail: "GetQueryResults",
  codeartifact: "GetAuthorizationToken GetPackageVersionAsset ReadFromRepository",
  codecommit: "GetBlob GetDifferences GetFile GitPull",
  "cognito-idp": "ListUsers ListUsersInGroup",
  dax: "BatchGetItem GetItem Query Scan",
  dynamodb: "BatchGetItem GetRecords PartiQLSelect Query Scan",
  ec2: "GetConsoleOutput GetConsoleScreenshot",
  ecr: "BatchGetImage GetDownloadUrlForLayer",
  es: "ESHttpGet ESHttpHead",
  kendra: "Query",
  kinesis: "GetRecords",
  kinesisvideo: "GetImages GetMedia",
  logs: "FilterLogEvents GetLogEvents GetLogRecord GetQueryResults StartLiveTail StartQuery",
  rds: "DownloadCompleteDBLogFile DownloadDBLogFilePortion",
  "s3-object-lambda": "GetObject GetObjectVersion",
  s3express: "CreateSession",
  sdb: "Select",
  secretsmanager: "BatchGetSecretValue GetSecretValue",
  ssm: "GetCommandInvocation GetParameterHistory",
  states: "GetExecutionHistory",
  wafv2: "GetSampledRequests",
  xray: "BatchGetTraces",
};

/** A state's key, which also begins its lock file's key and its items in a lock table. */
const STATE_KEYS = "*.tfstate*";

/** Events can come as a trail's log files. */
const TRAIL_KEYS = "*/AWSLogs/*/CloudTrail/*.json.gz";

/** Goes with the managed policy ReadOnlyAccess, since a full scan may read any type. */
export function awsFullScanPolicy(partition = "aws"): IamPolicy {
  const { Version, Statement } = awsPolicy("read", partition);
  const dataReads = Object.entries(DATA_READS).flatMap(([service, actions]) =>
    actions.split(" ").map((action) => `${service}:${action}`),
  );
  return {
    Version,
    Statement: [
      ...Statement.filter(({ Action }) => Action.includes("kms:Decrypt")),
      { Sid: "FindUnmanaged", Effect: "Allow", Action: LISTING_ACTIONS, Resource: "*" },
      { Sid: "NoData", Effect: "Deny", Action: dataReads, Resource: "*" },
      {
        Sid: "NoMessagesButEvents",
        Effect: "Deny",
        Action: ["sqs:ReceiveMessage"],
        NotResource: [`arn:${partition}:sqs:*:*:${EVENTS_NAME}`],
      },
      {
        Sid: "NoObjectsButStates",
        Effect: "Deny",
        Action: ["s3:GetObject", "s3:GetObjectVersion"],
        NotResource: [STATE_KEYS, TRAIL_KEYS].map((keys) => `arn:${partition}:s3:::${keys}`),
      },
      {
        Sid: "NoItemsButStateLocks",
        Effect: "Deny",
        Action: ["dynamodb:GetItem"],
        Resource: "*",
        Condition: { "ForAnyValue:StringNotLike": { "dynamodb:LeadingKeys": [STATE_KEYS] } },
      },
    ],
  };
}
