import { serveJson } from "../../../lib/sandbox/json-server";

export const TOKEN = "reader-token";

interface Held {
  message: object & { messageId: string };
  isOut: boolean;
}

/** Pub/Sub's pull, acknowledge and testIamPermissions, from `google/pubsub/v1/pubsub.proto`. */
export async function startPubSub(...names: string[]) {
  const subscriptions = new Map(names.map((name) => [name, new Map<string, Held>()]));
  const refuse = (code: number, message: string) => ({ status: code, body: { error: { code, message } } });
  let published = 0;
  const server = await serveJson(({ path, body, authorization }) => {
    const [, name = "", verb] = /^\/v1\/(.+):(\w+)$/.exec(path) ?? [];
    // Resource Manager's answer, to a test of the connection.
    if (!verb) return { body: {} };
    const held = authorization === `Bearer ${TOKEN}` ? subscriptions.get(name) : undefined;
    if (verb === "testIamPermissions") return { body: held ? { permissions: body.permissions } : {} };
    if (!held) return refuse(403, "User not authorized to perform this action.");
    if (verb === "acknowledge") {
      const ids = body.ackIds as string[];
      if (ids.length === 0) return refuse(400, "You have not specified an ack ID in the request.");
      for (const id of ids) held.delete(id);
      return { body: {} };
    }
    const ready = [...held].filter(([, { isOut }]) => !isOut).slice(0, body.maxMessages as number);
    for (const [, one] of ready) one.isOut = true;
    const receivedMessages = ready.map(([ackId, { message }]) => ({ ackId, message }));
    return { body: ready.length > 0 ? { receivedMessages } : {} };
  });
  return {
    server,
    publish(name: string, ...messages: object[]) {
      for (const message of messages) {
        const messageId = String(++published);
        subscriptions.get(name)!.set(`ack-${messageId}`, { message: { ...message, messageId }, isOut: false });
      }
    },
    /** As when the deadline to acknowledge has passed. */
    redeliver: (name: string) => subscriptions.get(name)!.forEach((one) => (one.isOut = false)),
    held: (name: string) => [...subscriptions.get(name)!.values()],
  };
}
