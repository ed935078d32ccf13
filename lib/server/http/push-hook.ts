import { createHmac, timingSafeEqual } from "node:crypto";
import { UserError } from "../../base/user-error";
import { sha256 } from "../../secrets/encryption";
import { deployedRef } from "../connections/stored";
import { isRepeat } from "../jobs/rate-window";
import { pollSoon } from "../reviews/queue";
import { db, unseal } from "../runtime";
import { enqueueScans } from "../scans/enqueue";
import { answering, json, parseJson, readBody } from "./responses";

/** GitHub's own cap on a payload. */
const MAX_PAYLOAD_BYTES = 25 * 1024 * 1024;
/** How long GitHub offers to deliver an event again. */
const REDELIVERY_MS = 3 * 86_400_000;

const equal = (a: string, b: string): boolean => timingSafeEqual(Buffer.from(sha256(a)), Buffer.from(sha256(b)));

/** GitHub signs the body; GitLab sends the secret itself. */
function isAuthentic(headers: Headers, body: Buffer, secret: string): boolean {
  const signature = headers.get("x-hub-signature-256");
  if (signature) return equal(signature, `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`);
  return equal(headers.get("x-gitlab-token") ?? "", secret);
}

function eventOf(headers: Headers): string {
  return headers.get("x-github-event") ?? headers.get("x-gitlab-event") ?? "";
}

/** The payload is not read. The forge is asked instead, so a late or reordered delivery cannot mislead. */
async function noticeRequest(headers: Headers, repositoryId: string): Promise<boolean> {
  const delivery = ["x-github-delivery", "idempotency-key", "x-gitlab-event-uuid"].map((name) => headers.get(name));
  const id = delivery.find(Boolean);
  if (id && (await isRepeat(`delivery:${repositoryId}:${sha256(id)}`, REDELIVERY_MS))) return false;
  return pollSoon(db(), repositoryId);
}

function pushedRef(headers: Headers, body: Buffer): string | undefined {
  if (!["push", "Push Hook", "Tag Push Hook"].includes(eventOf(headers))) return undefined;
  const isForm = headers.get("content-type")?.startsWith("application/x-www-form-urlencoded");
  const payload = parseJson(
    isForm ? (new URLSearchParams(body.toString()).get("payload") ?? "") : body.toString(),
    "The payload",
  );
  return String((payload as { ref?: unknown } | null)?.ref).replace(/^refs\/(heads|tags)\//, "");
}

export function handlePush(request: Request, repositoryId: string): Promise<Response> {
  return answering(async () => {
    const refused = new UserError(
      "The signature does not match. Make a new webhook secret in Suture, and paste it into the forge.",
      "unauthenticated",
    );
    const repository = /^[\w-]+$/.test(repositoryId)
      ? await db().repository.findUnique({ where: { id: repositoryId } })
      : null;
    const secret = unseal<string>(repository?.sealedWebhookSecret);
    if (!repository || !secret) throw refused;
    const body = await readBody(request, MAX_PAYLOAD_BYTES);
    if (!isAuthentic(request.headers, body, secret)) throw refused;
    if (["pull_request", "Merge Request Hook"].includes(eventOf(request.headers)))
      return json({ queued: 0, review: await noticeRequest(request.headers, repositoryId) }, 202);

    const ref = pushedRef(request.headers, body);
    const stacks = await db().stack.findMany({
      where: { repositoryId, kind: { not: "pushed" } },
      select: { id: true, settings: true },
    });
    const following = stacks.filter((stack) => deployedRef(stack, repository) === ref);
    await enqueueScans(
      following.map(({ id }) => id),
      { trigger: "push" },
    );
    return json({ queued: following.length }, 202);
  });
}
