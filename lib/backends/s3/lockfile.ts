import { DeleteObjectCommand, GetObjectCommand, PutObjectCommand, type S3Client } from "@aws-sdk/client-s3";
import { readBounded } from "../../base/http";
import { retry } from "../../base/retry";
import { Unreachable } from "../../base/unreachable";
import { STATE_LIMITS } from "../../terraform/state-error";
import type { BackendOf } from "../config";
import { describeLocation, type LocationOf } from "../location";
import { parseLockInfo, type LockInfo } from "../lock-info";
import { customerKeyOf, explain, putInput, statusOf, unlessAbsent } from "./client";

/** One of the two locks that the s3 backend can be set to take. */
export interface S3Lock {
  /** False when someone holds it. */
  take(info: LockInfo): Promise<boolean>;
  holder(): Promise<Partial<LockInfo> | undefined>;
  /** Does nothing unless the lock bears this id. */
  release(info: LockInfo): Promise<void>;
}

export function lockfile(s3: S3Client, backend: BackendOf<"s3">, location: LocationOf<"s3">): S3Lock {
  const label = describeLocation(location);
  const object = { Bucket: location.bucket, Key: `${location.key}.tflock` };

  // The SDK repeats a request that got no reply, but not one whose reply was cut.
  const read = () => retry(readOnce, { attempts: 3, when: (error) => error instanceof Unreachable && error.transient });

  async function readOnce() {
    const reply = await s3
      .send(new GetObjectCommand({ ...object, ...customerKeyOf(backend) }))
      .catch(unlessAbsent)
      .catch(explain(`read the lock of ${label}`, "s3:GetObject on its .tflock"));
    if (!reply) return undefined;
    const body = await readBounded(reply.Body as AsyncIterable<Buffer>, `The lock of ${label}`, STATE_LIMITS.bytes);
    return { info: parseLockInfo(body.toString()), etag: reply.ETag };
  }

  return {
    holder: async () => (await read())?.info,
    async take(info) {
      const input = putInput(backend, location, object.Key, Buffer.from(JSON.stringify(info)));
      try {
        await s3.send(new PutObjectCommand({ ...input, IfNoneMatch: "*" }));
        return true;
      } catch (error) {
        if (statusOf(error) === 412 || statusOf(error) === 409) return false;
        return explain(`lock ${label}`, "s3:PutObject on its .tflock")(error);
      }
    },
    async release({ ID }) {
      const held = await read();
      if (held?.info.ID !== ID) return;
      try {
        await s3.send(new DeleteObjectCommand({ ...object, IfMatch: held.etag })).catch((error: unknown) => {
          if (statusOf(error) === 501) return s3.send(new DeleteObjectCommand(object));
          throw error;
        });
      } catch (error) {
        if (statusOf(error) === 412 || statusOf(error) === 404) return;
        explain(`unlock ${label}`, "s3:DeleteObject on its .tflock")(error);
      }
    },
  };
}
