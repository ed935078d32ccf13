import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { openStream, refusal, type Reply } from "../../base/http";
import { retry } from "../../base/retry";
import { unreachable } from "../../base/unreachable";
import { isUserError } from "../../base/user-error";
import type { InstallProgress, PackageLocation } from "./types";
import { MAX_PACKAGE_BYTES, tooLarge } from "./unzip";

type Download = Pick<Extract<PackageLocation, { kind: "download" }>, "url" | "headers">;
type Progress = Omit<InstallProgress, "source" | "version">;

const ATTEMPTS = 3;
const MAX_REDIRECTS = 5;

/** Streams to `file`, and gives its SHA-256 in hex. A transfer that breaks off starts again. */
export async function download(
  from: Download,
  file: string,
  onProgress: (progress: Progress) => void,
  signal?: AbortSignal,
): Promise<string> {
  let latest: Progress | undefined;
  const report = (progress: Progress): void => onProgress((latest = progress));

  async function transfer(): Promise<string> {
    const { headers, body } = await follow(from, MAX_REDIRECTS, signal);
    const totalBytes = Number(headers["content-length"]) || undefined;
    const hash = createHash("sha256");
    async function* measured(): AsyncIterable<Buffer> {
      let receivedBytes = 0;
      try {
        for await (const chunk of body as AsyncIterable<Buffer>) {
          receivedBytes += chunk.length;
          if (Math.max(receivedBytes, totalBytes ?? 0) > MAX_PACKAGE_BYTES) {
            throw tooLarge(`The download from ${from.url.host}`);
          }
          report({ receivedBytes, totalBytes, done: false });
          hash.update(chunk);
          yield chunk;
        }
      } catch (error) {
        throw unreachable(from.url.host, error);
      }
    }
    await pipeline(measured, createWriteStream(file), { signal }).finally(() => body.destroy());
    return hash.digest("hex");
  }

  const when = (error: Error): boolean => isUserError(error) && error.code === "unavailable";
  return retry(transfer, { attempts: ATTEMPTS, when, signal }).finally(() => {
    if (latest) report({ ...latest, done: true });
  });
}

/** A token never follows a redirect to another origin. */
async function follow({ url, headers }: Download, redirects: number, signal?: AbortSignal): Promise<Reply<Readable>> {
  const reply = await openStream(url, { headers, signal });
  if (reply.status === 200) return reply;
  reply.body.destroy();
  const { location } = reply.headers;
  if (reply.status >= 400 || !location || !URL.canParse(location, url.href) || redirects === 0) {
    throw refusal(reply, `download it from ${url.host}`);
  }
  const next = new URL(location, url);
  return follow({ url: next, headers: next.origin === url.origin ? headers : {} }, redirects - 1, signal);
}
