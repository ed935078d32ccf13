/** Adds to the recorded account a queue of events, and log groups whose retention can change. */
import { hash, randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { trailMessage } from "../integration/server/trail-message";
import type { Call, Reply } from "../support/proxy";
import type { Account } from "./account";

export const ACCOUNT = "123456789012";
export const QUEUE_URL = `https://sqs.us-east-1.amazonaws.com/${ACCOUNT}/events`;

const json = (body: object): Reply => ({
  status: 200,
  headers: { "content-type": "application/x-amz-json-1.0" },
  body: JSON.stringify(body),
});

export function announcing({ proxy }: Account) {
  const recorded = proxy.intercept!;
  const retention = new Map<string, number>();
  const waiting: string[] = [];
  let [undeleted, reads] = [0, 0];
  let wake = () => {};
  let polled!: () => void;

  async function answerQueue({ action, body }: Call): Promise<Reply> {
    const { Entries, WaitTimeSeconds, MaxNumberOfMessages } = JSON.parse(body);
    if (action === "DeleteMessageBatch") return ((undeleted -= Entries.length), json({ Successful: [], Failed: [] }));
    if (waiting.length === 0 && WaitTimeSeconds) {
      polled();
      await new Promise<void>((resolve) => setTimeout((wake = resolve), WaitTimeSeconds * 1000).unref());
      // The answer takes as long to travel as any other.
      await sleep(proxy.delayMs);
    }
    const Messages = waiting.splice(0, MaxNumberOfMessages).map((Body) => {
      const MD5OfBody = hash("md5", Body);
      return { Body, MD5OfBody, MessageId: randomUUID(), ReceiptHandle: randomUUID() };
    });
    return json({ Messages });
  }

  proxy.intercept = async (call, forward) => {
    if (call.service === "sqs") return answerQueue(call);
    const reply = (await recorded(call, forward)) as Reply;
    if (call.action !== "DescribeLogGroups" || reply.status !== 200) return reply;
    reads++;
    const { logGroups } = JSON.parse(String(reply.body));
    for (const group of logGroups) group.retentionInDays = retention.get(group.logGroupName) ?? group.retentionInDays;
    return json({ logGroups });
  };

  return {
    isPolled: new Promise<void>((resolve) => (polled = resolve)),
    setRetention(logGroupName: string, retentionInDays: number) {
      retention.set(logGroupName, retentionInDays);
      waiting.push(trailMessage(ACCOUNT, "logs:PutRetentionPolicy", { logGroupName, retentionInDays }));
      undeleted++;
      wake();
    },
    isDrained: () => undeleted === 0,
    /** Of log groups. */
    reads: () => reads,
    stop: () => void (proxy.intercept = recorded),
  };
}
