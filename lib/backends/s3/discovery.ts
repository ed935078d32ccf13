import { GetObjectCommand, paginateListObjectsV2, type S3Client } from "@aws-sdk/client-s3";
import pLimit from "p-limit";
import { UserError } from "../../base/user-error";
import type { BackendOf } from "../config";
import type { LocationOf } from "../location";
import { customerKeyOf, explain, s3ClientOf, statusOf } from "./client";

const MAX_OBJECTS = 200_000;
const MAX_SNIFFED = 5_000;
const NEVER_A_STATE = /(\/|\.(tflock|backup|tfplan|tfvars|zip|gz|log|txt|ya?ml|html|png|jpe?g))$/;

export async function discoverS3(backend: BackendOf<"s3">, onProgress?: () => void): Promise<LocationOf<"s3">[]> {
  const { bucket, prefix, workspaceKeyPrefix, lockfile, dynamodbTable } = backend.config;
  const s3 = await s3ClientOf(backend);
  const workspaceFolders = [...new Set([workspaceKeyPrefix ?? "env:", "env:"])].map((name) => `${name}/`);
  // A workspace's prefix goes in front of the whole key, so its state lies outside the registered prefix.
  const elsewhere = workspaceFolders.filter((folder) => !folder.startsWith(prefix) && !prefix.startsWith(folder));
  const listings = await Promise.all([
    listKeys(s3, bucket, prefix, onProgress),
    ...elsewhere.map((folder) => listKeys(s3, bucket, folder).catch(unlessDenied)),
  ]).catch(explain(`list the bucket ${bucket}`, "s3:ListBucket"));

  const candidates = [...new Set(listings.flat())].flatMap((key) => {
    const folder = workspaceFolders.find((name) => key.startsWith(name));
    const [, workspace = "default", rest = key] = (folder && /^([^/]+)\/(.+)$/s.exec(key.slice(folder.length))) || [];
    if (NEVER_A_STATE.test(key) || !(key.startsWith(prefix) || rest.startsWith(prefix))) return [];
    return [{ type: "s3" as const, workspace, bucket, key, lockfile, dynamodbTable }];
  });
  const unsure = candidates.filter(({ key }) => !key.endsWith(".tfstate"));
  if (unsure.length > MAX_SNIFFED) throw tooMany(bucket);
  const verdicts = await pLimit(16).map(unsure, ({ key }) => beginsLikeState(s3, backend, key));
  const others = new Set(unsure.filter((_, index) => !verdicts[index]));
  return candidates.filter((candidate) => !others.has(candidate));
}

async function listKeys(client: S3Client, bucket: string, prefix: string, onPage?: () => void): Promise<string[]> {
  const keys: string[] = [];
  for await (const page of paginateListObjectsV2({ client }, { Bucket: bucket, Prefix: prefix })) {
    onPage?.();
    keys.push(...(page.Contents ?? []).map((object) => object.Key!));
    if (keys.length > MAX_OBJECTS) throw tooMany(bucket);
  }
  return keys;
}

/** A state's key can have any name. */
async function beginsLikeState(s3: S3Client, backend: BackendOf<"s3">, key: string): Promise<boolean> {
  const input = { Bucket: backend.config.bucket, Key: key, Range: "bytes=0-255", ...customerKeyOf(backend) };
  try {
    const start = await (await s3.send(new GetObjectCommand(input))).Body!.transformToString();
    return /^\s*\{/.test(start) && /"serial"\s*:/.test(start) && /"lineage"\s*:/.test(start);
  } catch (error) {
    if ([400, 403, 404, 416].includes(statusOf(error) ?? 0)) return false;
    return explain(`read s3://${input.Bucket}/${key}`, "s3:GetObject")(error);
  }
}

function unlessDenied(error: unknown): string[] {
  if (statusOf(error) === 403) return [];
  throw error;
}

function tooMany(bucket: string): UserError {
  return new UserError(
    `The bucket ${bucket} holds too many other objects to search. Give the states' prefix.`,
    "limit",
  );
}
