import type { Account } from "../../../../lib/clouds";

export function awsAccount(endpoint: string, regions = ["us-east-1"]): Account {
  const [auth, secret] = [{ method: "keys", accessKeyId: "testing" } as const, { secretAccessKey: "testing" }];
  return {
    config: { cloud: "aws", regions, endpoint, read: auth, write: auth },
    secrets: { read: secret, write: secret },
  };
}
