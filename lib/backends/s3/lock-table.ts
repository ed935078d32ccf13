import {
  DeleteItemCommand,
  DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  TransactWriteItemsCommand,
} from "@aws-sdk/client-dynamodb";
import type { BackendOf } from "../config";
import { describeLocation, type LocationOf } from "../location";
import { parseLockInfo, type LockInfo } from "../lock-info";
import { clientConfigOf, explain } from "./client";
import type { S3Lock } from "./lockfile";

/** Beside the lock, the table holds the state's MD5. Terraform refuses a wrong one, and accepts none. */
export interface LockTable extends S3Lock {
  digest(): Promise<string | undefined>;
  dropDigest(): Promise<void>;
  putDigest(digest: string, info: LockInfo): Promise<void>;
}

export async function lockTable(backend: BackendOf<"s3">, location: LocationOf<"s3">): Promise<LockTable> {
  const client = new DynamoDBClient(await clientConfigOf(backend, backend.config.dynamodbEndpoint));
  const label = describeLocation(location);
  const TableName = location.dynamodbTable;
  const lockKey = { LockID: { S: `${location.bucket}/${location.key}` } };
  const digestKey = { LockID: { S: `${lockKey.LockID.S}-md5` } };
  const whileOurs = ({ ID }: LockInfo) => ({
    TableName,
    Key: lockKey,
    ConditionExpression: "contains(Info, :id)",
    ExpressionAttributeValues: { ":id": { S: ID } },
  });
  const get = async (Key: typeof lockKey) => {
    const reply = await client
      .send(new GetItemCommand({ TableName, Key, ConsistentRead: true }))
      .catch(explain(`read the lock of ${label}`, "dynamodb:GetItem"));
    return reply.Item;
  };
  const unlessConditionFailed = (error: Error) => {
    if (error.name !== "ConditionalCheckFailedException") throw error;
  };

  return {
    async take(info) {
      const Item = { ...lockKey, Info: { S: JSON.stringify(info) } };
      const reply = await client
        .send(new PutItemCommand({ TableName, Item, ConditionExpression: "attribute_not_exists(LockID)" }))
        .catch(unlessConditionFailed)
        .catch(explain(`lock ${label}`, "dynamodb:PutItem"));
      return reply !== undefined;
    },
    async holder() {
      const item = await get(lockKey);
      return item && parseLockInfo(item.Info?.S);
    },
    async release(info) {
      await client
        .send(new DeleteItemCommand(whileOurs(info)))
        .catch(unlessConditionFailed)
        .catch(explain(`unlock ${label}`, "dynamodb:DeleteItem"));
    },
    digest: async () => (await get(digestKey))?.Digest?.S,
    async dropDigest() {
      await client
        .send(new DeleteItemCommand({ TableName, Key: digestKey }))
        .catch(explain(`write ${label}`, "dynamodb:DeleteItem"));
    },
    // If this fails the digest stays absent, which harms nothing: Terraform's next write puts it back.
    async putDigest(digest, info) {
      const put = { Put: { TableName, Item: { ...digestKey, Digest: { S: digest } } } };
      const TransactItems = [{ ConditionCheck: whileOurs(info) }, put];
      await client.send(new TransactWriteItemsCommand({ TransactItems })).catch(() => {});
    },
  };
}
