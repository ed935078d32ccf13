import type { Readable } from "node:stream";
import pLimit from "p-limit";
import { currentSignal } from "../../../base/cancel";
import { readBounded } from "../../../base/http";
import { isUserError } from "../../../base/user-error";
import type { Account, ConfigOf } from "../../account";
import { malformed, together } from "../../event-records";
import { EVENTS_NAME } from "../../event-setup";
import type { Delivery, EventSource, Parsed } from "../../events";
import { CloudError, createTransport } from "../../transport";
import { AwsClients } from "../clients";
import { isNotFound } from "../errors";
import type { Output } from "../services";
import { LARGEST_LOG_BYTES, LOG_TOO_LARGE, parseLogFile } from "./log-file";
import { type LogFile, parseMessage } from "./message";

type QueueMessage = NonNullable<Output<"sqs", "ReceiveMessage">["Messages"]>[number];

/** SQS's own limits for one call. */
const MOST_MESSAGES = 10;
const LONGEST_WAIT_SECONDS = 20;
/** Made together after a full reply, so that a backlog is recorded in larger batches. */
const FURTHER_CALLS = 9;
const FILES_AT_ONCE = 2;

/** The URL's host tells the region, and is never called: requests go to AWS, or to the account's endpoint. */
export function queueOf({ events, regions }: ConfigOf<"aws">): { url: string; region: string; path: string } {
  const url = events!.queueUrl;
  const [, , host = "", ...path] = url.split("/");
  const region = /(?:^|\.)([a-z]{2,4}(?:-[a-z]+)+-\d+)\./.exec(host)?.[1] ?? regions[0]!;
  return { url, region, path: path.join("/") };
}

export function openQueue({ config, secrets }: Account): EventSource {
  const { url: QueueUrl, region } = queueOf(config as ConfigOf<"aws">);
  const clients = new AwsClients(config as ConfigOf<"aws">, secrets, "read", createTransport({}));
  const call = (action: string, input: object) =>
    clients.send("sqs", action, { QueueUrl, ...input }, region).catch(explain);
  const take = async (input: object) =>
    ((await call("ReceiveMessage", { MaxNumberOfMessages: MOST_MESSAGES, ...input })).Messages ?? []) as QueueMessage[];

  function explain(cause: unknown): never {
    if (isNotFound(cause))
      throw new CloudError(`The queue does not exist in ${region}. Check its URL.`, "error", { cause });
    if (!(cause instanceof CloudError) || cause.failure !== "denied") throw cause;
    const advice = `Attach the policy ${EVENTS_NAME}, and check that no other policy denies it.`;
    throw new CloudError(`${cause.message} ${advice}`, "denied", { cause });
  }

  async function read({ bucket, key }: LogFile): Promise<Parsed> {
    try {
      const { Body } = await clients.send("s3", "GetObject", { Bucket: bucket, Key: key }, region);
      return await parseLogFile(await readBounded(Body as Readable, "A log file", LARGEST_LOG_BYTES));
    } catch (error) {
      if (isNotFound(error)) return malformed("Its log file does not exist.");
      if (isUserError(error) && !(error instanceof CloudError) && error.code === "limit") return LOG_TOO_LARGE;
      throw error;
    }
  }

  return {
    async receive() {
      const messages = await take({ WaitTimeSeconds: LONGEST_WAIT_SECONDS });
      const further = Array.from({ length: messages.length === MOST_MESSAGES ? FURTHER_CALLS : 0 }, () =>
        take({ WaitTimeSeconds: 0 }),
      );
      messages.push(...(await Promise.all(further)).flat());

      const deliveries: Delivery[] = [];
      let problem: string | undefined;
      await pLimit(FILES_AT_ONCE).map(messages, async ({ Body = "", MessageId, ReceiptHandle }) => {
        const { files = [], ...own } = parseMessage(Body);
        try {
          const parts = [own];
          for (const file of files) parts.push(await read(file));
          deliveries.push({ ...together(parts), messageId: MessageId!, receipt: ReceiptHandle! });
        } catch (error) {
          if (currentSignal()?.aborted || !isUserError(error)) throw error;
          problem = `A log file in ${files[0]!.bucket} could not be read. ${error.message}`;
        }
      });
      return { deliveries, problem };
    },

    async acknowledge(deliveries) {
      const entries = deliveries.map(({ receipt }, index) => ({ Id: String(index), ReceiptHandle: receipt }));
      const calls = [];
      // A message that is not deleted comes again, and is then a duplicate.
      while (entries.length > 0) calls.push(call("DeleteMessageBatch", { Entries: entries.splice(0, MOST_MESSAGES) }));
      await Promise.all(calls);
    },

    // Only receiving shows that receiving is allowed. The message stays in sight.
    check: async () => void (await take({ MaxNumberOfMessages: 1, VisibilityTimeout: 0, WaitTimeSeconds: 0 })),
  };
}
