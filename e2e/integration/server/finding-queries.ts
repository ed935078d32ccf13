import { SYSTEM } from "../../../lib/server/access/roles";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";

export const all = async (filter = {}) => (await use.findings(SYSTEM, { state: "all", ...filter })).items;

export const states = async () =>
  Object.fromEntries((await all()).map(({ address, field, state }) => [`${address} ${field}`.trim(), state]));

/** The one finding that matches, with its activity. */
export async function only(filter = {}) {
  const found = await all(filter);
  if (found.length !== 1) throw new Error(`${found.length} findings match.`);
  return use.finding(SYSTEM, found[0]!);
}

/** Adds a channel, and gives a function that counts what it has been sent. */
export async function listen() {
  const config = { type: "email", recipients: ["team@example.com"], events: ["findings"], labels: [] };
  await db().channel.create({ data: { name: "team", type: "email", config } });
  return () => db().delivery.count();
}
