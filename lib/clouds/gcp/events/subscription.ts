import { withDeadline } from "../../../base/cancel";
import type { JsonObject } from "../../../base/json";
import { at, blocks, strings, text } from "../../../drift/attributes";
import type { Account, ConfigOf } from "../../account";
import type { EventSource } from "../../events";
import { RestClient } from "../../rest";
import { CloudError, createTransport } from "../../transport";
import { googleVendor } from "../api";
import { parseMessage } from "./message";

const MOST_MESSAGES = 500;
/** Google holds an idle pull open for longer than our HTTP client waits. */
export const PULL = { longestWaitMs: 45_000 };
const CONSUME = "pubsub.subscriptions.consume";

class NoMessages extends Error {}

export function openSubscription(account: Account): EventSource {
  const { subscription } = (account.config as ConfigOf<"gcp">).events!;
  const vendor = googleVendor(account, "read", ["pubsub"]);
  const target = `v1/${subscription.replace(/[+%]/g, encodeURIComponent)}`;
  // A transport follows the signal under which it is made, and each pull has its own.
  const call = (verb: string, body: JsonObject) =>
    new RestClient(vendor, createTransport({})).send({
      service: "pubsub",
      method: "POST",
      path: `${target}:${verb}`,
      body,
    });

  async function check(): Promise<void> {
    const { permissions } = await call("testIamPermissions", { permissions: [CONSUME] });
    if (strings(permissions).includes(CONSUME)) return;
    throw new CloudError(
      `${subscription} does not exist, or the credentials lack roles/pubsub.subscriber on it.`,
      "denied",
    );
  }

  async function pull(): Promise<JsonObject> {
    try {
      return await withDeadline(
        PULL.longestWaitMs,
        () => new NoMessages(),
        () => call("pull", { maxMessages: MOST_MESSAGES }),
      );
    } catch (error) {
      if (!(error instanceof NoMessages || (error instanceof CloudError && error.reply.status === 504))) throw error;
      // A broken network is just as silent.
      await check();
      return {};
    }
  }

  return {
    check,
    receive: async () => ({
      deliveries: blocks((await pull()).receivedMessages).map(({ ackId, message }) => ({
        ...parseMessage(message),
        messageId: text(at(message, "messageId")),
        receipt: text(ackId),
      })),
    }),
    async acknowledge(deliveries) {
      if (deliveries.length > 0) await call("acknowledge", { ackIds: deliveries.map(({ receipt }) => receipt) });
    },
  };
}
