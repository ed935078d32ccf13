import { createHmac } from "node:crypto";
import { request } from "../../base/http";
import { messageOf, UserError } from "../../base/user-error";
import type { Channel } from "../db/client";
import { runtime, unseal } from "../runtime";
import { readSetting } from "../settings/store";
import { channelConfigSchema, type ChannelSecrets, type ChannelType } from "./channel";
import type { Notice } from "./notices";

const TIMEOUT_MS = 10_000;
const SLACK_HEADER_LIMIT = 150;
const SLACK_TEXT_LIMIT = 3000;

interface Attempt {
  id: string;
  /** Of an email's recipients, those who have not had it yet; all when unset. */
  only?: string[];
}

type Sender = (channel: Channel, notice: Notice, link: string, delivery: Attempt) => Promise<void>;

/** The mail server took the message for the other recipients. */
export class RecipientsRefused extends UserError {
  constructor(
    host: string,
    readonly addresses: string[],
  ) {
    super(
      `The mail server ${host} refused ${addresses.join(", ")}. Any other recipients got the message.`,
      "unavailable",
    );
  }
}

/** A user name and password in the address are sent as basic authentication. */
async function post(channel: Channel, body: string, headers: Record<string, string> = {}): Promise<void> {
  const url = new URL(unseal<ChannelSecrets>(channel.sealed)?.url ?? "");
  const response = await request(url, {
    method: "POST",
    body,
    headers: { "content-type": "application/json", "user-agent": "Suture", ...headers },
    timeoutMs: TIMEOUT_MS,
    // A delivery has its own schedule of retries.
    attempts: 1,
  });
  if (response.status >= 300)
    throw new UserError(`${url.host} answered ${response.status}. Check the address and the receiver.`, "unavailable");
}

const slack: Sender = (channel, { title, lines }, link) => {
  const escape = (text: string): string =>
    text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const plain = (text: string, limit: number): object => ({
    type: "plain_text",
    text: escape(text).slice(0, limit),
    emoji: false,
  });
  const blocks = [
    { type: "header", text: plain(title, SLACK_HEADER_LIMIT) },
    { type: "section", text: plain(lines.join("\n") || title, SLACK_TEXT_LIMIT) },
    { type: "section", text: { type: "mrkdwn", text: `<${escape(link)}|Open in Suture>`, verbatim: true } },
  ];
  return post(channel, JSON.stringify({ text: escape(title), mrkdwn: false, blocks }));
};

const webhook: Sender = (channel, { event, title, lines, data }, url, { id }) => {
  const body = JSON.stringify({ id, event, title, lines, url, ...data });
  const timestamp = String(Math.floor(Date.now() / 1000));
  const secret = unseal<ChannelSecrets>(channel.sealed)?.signingSecret ?? "";
  return post(channel, body, {
    "x-suture-delivery": id,
    "x-suture-timestamp": timestamp,
    "x-suture-signature": `sha256=${createHmac("sha256", secret).update(`${timestamp}.${body}`).digest("hex")}`,
  });
};

const email: Sender = async (channel, notice, _link, { id, only }) => {
  const to = channelConfigSchema
    .parse(channel.config)
    .recipients.filter((address) => !only || only.some((refused) => refused.toLowerCase() === address.toLowerCase()));
  // The refused addresses have since been taken off the channel.
  if (to.length === 0) return;
  await sendMail(to, notice, id);
};

export async function sendMail(to: string[], { title, lines, path }: Notice, id: string): Promise<void> {
  const smtp = await readSetting("smtp");
  if (!smtp) throw new UserError("No mail server is set. Add one under Settings, Notifications.");
  const { host, port, security, user, from } = smtp.value;
  const { createTransport } = await import("nodemailer");
  const transport = createTransport({
    host,
    port,
    secure: security === "tls",
    requireTLS: security === "starttls",
    ignoreTLS: security === "none",
    auth: user ? { user, pass: smtp.secret } : undefined,
    connectionTimeout: TIMEOUT_MS,
    socketTimeout: TIMEOUT_MS,
  });
  const { rejected } = await transport
    .sendMail({
      from,
      to,
      subject: `[Suture] ${title}`,
      text: [...lines, "", runtime().config.url + path].join("\n"),
      messageId: `<${id}@${from.split("@")[1]}>`,
    })
    .catch((error: unknown) => {
      throw new UserError(`The mail server ${host} did not take the message: ${messageOf(error)}`, "unavailable", {
        cause: error,
      });
    });
  if (rejected.length > 0) throw new RecipientsRefused(host, rejected.map(String));
}

const SENDERS: Record<ChannelType, Sender> = { slack, webhook, email };

export function send(channel: Channel, notice: Notice, delivery: Attempt): Promise<void> {
  return SENDERS[channel.type as ChannelType](channel, notice, runtime().config.url + notice.path, delivery);
}
