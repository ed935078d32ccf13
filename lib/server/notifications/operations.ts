import { randomUUID } from "node:crypto";
import { z } from "zod";
import { newToken } from "../../secrets/encryption";
import { action, byId, id, name, nothing, paging, query } from "../access/operation";
import { fieldError } from "../access/refusal";
import { notFound } from "../access/scope";
import { audit } from "../audit/record";
import { type Channel, toJson } from "../db/client";
import { withUniqueName } from "../db/unique-name";
import { db, seal, transaction, unseal } from "../runtime";
import { CHANNEL_TYPES, channelConfigSchema, type ChannelSecrets, type ChannelType } from "./channel";
import type { Notice } from "./notices";
import { send } from "./send";

async function requireChannel(id: string): Promise<Channel> {
  const channel = await db().channel.findUnique({ where: { id } });
  if (!channel) throw notFound("channel");
  return channel;
}

export const channels = query("administer", nothing, async () =>
  (await db().channel.findMany({ orderBy: { name: "asc" } })).map(({ id, name, type, config, sealed }) => ({
    id,
    name,
    type: type as ChannelType,
    ...channelConfigSchema.parse(config),
    host: URL.parse(unseal<ChannelSecrets>(sealed)?.url ?? "")?.host,
  })),
);

const channelInput = channelConfigSchema.extend({
  id: id.optional(),
  name,
  type: z.enum(CHANNEL_TYPES),
  url: z
    .url({ protocol: /^https?$/, error: "Give the webhook's full https:// address." })
    .max(2000)
    .optional(),
});

/** A new webhook's signing secret is returned this once. */
export const saveChannel = action("administer", channelInput, async (actor, { id, name, type, url, ...config }) => {
  const before = unseal<ChannelSecrets>(id ? (await requireChannel(id)).sealed : null);
  const signingSecret = type === "webhook" && !before?.signingSecret ? newToken() : undefined;
  const secrets: ChannelSecrets = { url: url ?? before?.url, signingSecret: signingSecret ?? before?.signingSecret };
  if (type === "email" ? config.recipients.length === 0 : !secrets.url) {
    throw type === "email"
      ? fieldError("recipients", "Give at least one recipient.")
      : fieldError("url", "Give the webhook's address.");
  }
  const data = { name, type, config: toJson(config), sealed: seal(secrets) };
  return withUniqueName("channel", name, async (tx) => {
    const channel = await (id ? tx.channel.update({ where: { id }, data }) : tx.channel.create({ data }));
    await audit(tx, actor, id ? "channel.changed" : "channel.added", channel, { type, ...config });
    return { id: channel.id, signingSecret };
  });
});

export const removeChannel = action("administer", byId, async (actor, { id }) => {
  const channel = await requireChannel(id);
  await transaction(async (tx) => {
    await tx.channel.delete({ where: { id } });
    await audit(tx, actor, "channel.removed", channel);
  });
});

export const testChannel = action("administer", byId, async (actor, { id }) => {
  const notice: Notice = {
    event: "test",
    title: "A test from Suture",
    lines: [`${actor.name} checked that this channel works.`],
    path: "/",
  };
  await send(await requireChannel(id), notice, { id: randomUUID() });
});

export const deliveries = query("administer", z.object(paging), async (_actor, { offset, limit }) => {
  const rows = await db().delivery.findMany({
    include: { channel: { select: { name: true } } },
    orderBy: { createdAt: "desc" },
    skip: offset,
    take: limit,
  });
  return {
    items: rows.map(({ notice, channel, ...row }) => ({
      ...row,
      channel: channel.name,
      title: (notice as unknown as Notice).title,
    })),
    total: await db().delivery.count(),
  };
});

export const retryDelivery = action("administer", byId, async (_actor, { id }) => {
  await db().delivery.updateMany({
    where: { id, status: { in: ["pending", "failed"] } },
    data: { status: "pending", nextAttemptAt: new Date() },
  });
});
