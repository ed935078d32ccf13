import { CreateTableCommand, DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";

export async function createBucket(config, name: string) {
  const s3 = new S3Client({ ...config, forcePathStyle: true });
  await s3.send(new CreateBucketCommand({ Bucket: name }));
  return s3;
}

export async function createLockTable(config, name: string) {
  const dynamo = new DynamoDBClient(config);
  await dynamo.send(
    new CreateTableCommand({
      TableName: name,
      KeySchema: [{ AttributeName: "LockID", KeyType: "HASH" }],
      AttributeDefinitions: [{ AttributeName: "LockID", AttributeType: "S" }],
      BillingMode: "PAY_PER_REQUEST",
    }),
  );
  return dynamo;
}

/** What Terraform needs to use an emulator as its s3 backend. */
export const S3_EMULATOR_SETTINGS = {
  region: "us-east-1",
  use_path_style: true,
  skip_credentials_validation: true,
  skip_requesting_account_id: true,
  skip_metadata_api_check: true,
};

export function registeredS3(endpoint: string, keys, bucket: string, more = {}) {
  const auth = { method: "keys", accessKeyId: keys.accessKeyId };
  return {
    config: { type: "s3", bucket, prefix: "", region: "us-east-1", endpoint, auth, ...more },
    secrets: { secretAccessKey: keys.secretAccessKey },
  };
}
