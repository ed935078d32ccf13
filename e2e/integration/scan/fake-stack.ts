/** A stack with real code, a written-out state and a cloud in memory, for what needs no emulator. */
import type { CloudSession, Reading } from "../../../lib/clouds";
import { sweepReader } from "../../../lib/readers/sweep/reader";
import { scanStack } from "../../../lib/scan/scan";
import { openLocalCode } from "../../../lib/stack/local/code";
import { parseAddress } from "../../../lib/terraform/address";
import { parseState } from "../../../lib/terraform/state";

export const ACCOUNT = "111111111111";

type Objects = Record<string, Record<string, any>>;

/** By address. Each object's id is its name; `$object` adds to the instance itself. */
export function stateFile(objects: Objects, outputs = {}) {
  const resources = Object.entries(objects).map(([address, { $object, $alias, ...attributes }]) => {
    const { mode, type, name } = parseAddress(address);
    const module = /^(module\.[^.]+\.)*/.exec(address)![0].slice(0, -1) || undefined;
    const known = { id: name, name, arn: `arn:aws:x:eu-west-1:${ACCOUNT}:${name}` };
    const provider = `provider["registry.terraform.io/hashicorp/aws"]${$alias ? `.${$alias}` : ""}`;
    return { module, mode, type, name, provider, instances: [{ attributes: { ...known, ...attributes }, ...$object }] };
  });
  return JSON.stringify({ version: 4, serial: 1, lineage: "lineage", outputs, resources });
}

export const stateOf = (objects: Objects) => parseState(Buffer.from(stateFile(objects)));

/** `live` is by id; an entry with a `status` is the reading itself. */
export function fakeSession(live: Objects, account = ACCOUNT) {
  const reading = (id: string): Reading =>
    !live[id]
      ? { status: "absent" }
      : live[id].status
        ? (live[id] as Reading)
        : { status: "found", live: live[id], unread: {} };
  return {
    identity: async () => ({ cloud: "aws", account, principal: "test" }),
    read: async (_, targets) => targets.map(({ id }) => reading(id)),
    findByName: async (_kind, _region, name) => (live[name] ? [name] : []),
    findActor: async ({ field }) => ({
      name: "console-user",
      event: field ?? "Delete",
      eventId: "1",
      time: "2026-01-01T00:00:00Z",
    }),
  } as CloudSession;
}

export async function scanFake(
  folder: string | undefined,
  state: Objects,
  live: Objects,
  { code: given, connect, scope, reader = sweepReader, withActors, ...extra }: any = {},
) {
  const session = fakeSession(live);
  const code = given ?? (folder && (await openLocalCode(folder)));
  const stored = async () => Buffer.alloc(0);
  const stack = {
    name: "app",
    snapshot: async () => ({ state: stateOf(state), readAt: 0, whyStale: async () => undefined, stored }),
    code: async () => code,
    connect: () => connect ?? (async () => ({ session, region: "eu-west-1" })),
    ...extra,
  };
  const result = await scanStack(stack, reader, scope, { withActors });
  const { resources } = result.report;
  return { ...result, resources, first: resources[0]!, changes: resources.flatMap(({ changes }) => changes) };
}
