import { GetObjectCommand, HeadObjectCommand, PutObjectCommand, type S3Client } from "@aws-sdk/client-s3";
import { readBounded } from "../../base/http";
import { UserError } from "../../base/user-error";
import { STATE_LIMITS } from "../../terraform/state-error";
import { md5 } from "../checksum";
import type { BackendOf } from "../config";
import type { BackendDriver, LockedState, StateStore, StoredState } from "../contract";
import { describeLocation, type LocationOf } from "../location";
import { StateLocked, WriteConflict, type LockInfo } from "../lock-info";
import { customerKeyOf, explain, putInput, s3ClientOf, statusOf, unlessAbsent } from "./client";
import { discoverS3 } from "./discovery";
import type { LockTable } from "./lock-table";
import { lockfile, type S3Lock } from "./lockfile";

export const driver: BackendDriver<"s3"> = { discover: discoverS3, open: s3Store };

function s3Store(backend: BackendOf<"s3">, location: LocationOf<"s3">): StateStore {
  const label = describeLocation(location);
  const object = { Bucket: location.bucket, Key: location.key, ...customerKeyOf(backend) };
  let client: Promise<S3Client> | undefined;
  const s3 = () => (client ??= s3ClientOf(backend));
  /** How the state was found encrypted: a write keeps to it when no `backend` block says. */
  let found: Pick<LocationOf<"s3">, "encrypt" | "kmsKeyId"> = {};

  async function read(): Promise<StoredState | undefined> {
    try {
      const reply = await (await s3()).send(new GetObjectCommand(object)).catch(unlessAbsent);
      if (!reply) return undefined;
      found = { encrypt: reply.ServerSideEncryption !== undefined, kmsKeyId: reply.SSEKMSKeyId };
      return {
        bytes: await readBounded(reply.Body as AsyncIterable<Buffer>, label, STATE_LIMITS.bytes, reply.ContentLength),
        version: reply.ETag!,
      };
    } catch (error) {
      return explain(`read ${label}`, "s3:GetObject and s3:ListBucket")(error);
    }
  }

  /** In the order that Terraform takes them. */
  async function configuredLocks(): Promise<{ locks: S3Lock[]; table?: LockTable }> {
    const file = location.lockfile ? [lockfile(await s3(), backend, location)] : [];
    if (!location.dynamodbTable) return { locks: file };
    const table = await (await import("./lock-table")).lockTable(backend, location);
    return { locks: [...file, table], table };
  }

  async function lock(info: LockInfo): Promise<LockedState> {
    const { locks, table } = await configuredLocks();
    try {
      for (const each of locks) {
        if (await each.take(info)) continue;
        const holder = await each.holder();
        if (holder?.ID !== info.ID) throw new StateLocked(label, holder);
      }
    } catch (error) {
      // Also the one that failed: its reply may have been lost, not its effect.
      await release(locks, info).catch(() => {});
      throw error;
    }
    const settle = async (bytes: Buffer) => table?.putDigest(md5(bytes), info);
    return {
      async read() {
        const [stored, digest] = await Promise.all([read(), table?.digest()]);
        if (!stored || !digest || digest === md5(stored.bytes)) return stored;
        const fix = "Terraform refuses it too. Find out what wrote it, then correct or delete the digest";
        throw new UserError(`${label} does not match its digest in ${location.dynamodbTable}. ${fix}.`, "conflict");
      },
      async write(bytes, previous, observe) {
        for (const each of locks) {
          if ((await each.holder())?.ID === info.ID) continue;
          throw new UserError(`The lock on ${label} was forced open, so nothing was written. Try again.`, "conflict");
        }
        if (table) await observe?.("drop-digest");
        await table?.dropDigest();
        await observe?.("put");
        const input = putInput(backend, location.encrypt ? location : { ...location, ...found }, location.key, bytes);
        try {
          await (await s3()).send(new PutObjectCommand({ ...input, IfMatch: previous.version }));
        } catch (error) {
          if ([404, 409, 412].includes(statusOf(error) ?? 0)) throw new WriteConflict(label, { cause: error });
          explain(`write ${label}`, "s3:PutObject")(error);
        }
        if (table) await observe?.("put-digest");
        await settle(bytes);
      },
      settle,
      release: () => release(locks, info),
    };
  }

  return {
    read,
    // The lock first: a run that ends between the two looks has changed the version.
    async status() {
      const holders = await Promise.all((await configuredLocks()).locks.map((each) => each.holder()));
      const head = await (
        await s3()
      )
        .send(new HeadObjectCommand(object))
        .catch(unlessAbsent)
        .catch(explain(`read ${label}`, "s3:GetObject"));
      return { version: head?.ETag, locked: holders.some(Boolean) };
    },
    lock,
    unlockAbandoned: async (info) => release((await configuredLocks()).locks, info),
  };
}

/** Tries every lock, even if one fails. */
async function release(locks: S3Lock[], info: LockInfo): Promise<void> {
  for (const result of await Promise.allSettled(locks.map((each) => each.release(info)))) {
    if (result.status === "rejected") throw result.reason;
  }
}
