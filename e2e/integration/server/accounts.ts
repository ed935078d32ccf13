export const KEY = "planted-secret-access-key";
const auth = { method: "keys" as const, accessKeyId: "test" };
const secret = { secretAccessKey: KEY };

export const accountAt = (endpoint: string, queueUrl?: string) => ({
  name: "production",
  config: {
    cloud: "aws" as const,
    regions: ["us-east-1"],
    endpoint,
    read: auth,
    write: auth,
    ...(queueUrl && { events: { queueUrl } }),
  },
  secrets: { read: secret, write: secret },
});

export const bucketAt = (endpoint: string, bucket: string) => ({
  name: bucket,
  config: { type: "s3" as const, bucket, region: "us-east-1", endpoint, auth, lockfile: true },
  secrets: secret,
});
