import { backendConfigSchema } from "../../../backends/config";
import { accountConfigSchema, cloudModule, type SetupFile } from "../../../clouds";
import { action, byId, nothing, query } from "../../access/operation";
import { requireAccount } from "../../connections/stored";
import { db } from "../../runtime";
import { changeInConsole } from "./console-change";
import { POLLING } from "./poller";
import { addressOf, namedQueues } from "./queues";
import { MALFORMED_KEPT_DAYS, malformedSince } from "./status";

const MALFORMED_LISTED = 5;

/** `unpolled`: no worker is on it. */
type Listening = "off" | "starting" | "listening" | "failing" | "unpolled";

export const accountEvents = query("administer", byId, async (_actor, { id }) => {
  const row = await requireAccount(id);
  const last = await db().lastEvent.findUnique({ where: { accountId: id } });
  const own = addressOf(row);
  // An account that names no queue may get its events through another's.
  const other = !own && last ? (await namedQueues()).find(({ address }) => address === last.address) : undefined;
  const address = own ?? other?.address ?? "";
  const queue = await db().eventQueue.findUnique({ where: { address } });
  const where = { address, at: { gte: malformedSince() } };
  const malformed = await db().malformedMessage.findMany({ where, orderBy: { at: "desc" }, take: MALFORMED_LISTED });

  function state(): Listening {
    if (!address) return "off";
    const heardAt = Math.max(queue?.polledAt?.getTime() ?? 0, own ? row.updatedAt.getTime() : 0);
    if (Date.now() - heardAt > 3 * POLLING.noteEveryMs) return "unpolled";
    if (queue?.error) return "failing";
    return queue ? "listening" : "starting";
  }

  return {
    state: state(),
    through: other && { id: other.readers[0]!.id, name: other.readers[0]!.name },
    error: queue?.error ?? undefined,
    lastEvent: last && {
      at: last.receivedAt,
      lagSeconds: Math.max(0, last.receivedAt.getTime() - last.happenedAt.getTime()) / 1000,
    },
    malformed: {
      total: await db().malformedMessage.count({ where }),
      days: MALFORMED_KEPT_DAYS,
      latest: malformed.map(({ messageId, reason, at }) => ({ messageId, reason, at })),
    },
  };
});

/** Empty until the account has been reached, since the Terraform names its id. */
export const eventSetup = query("administer", byId, async (_actor, { id }): Promise<SetupFile[]> => {
  const row = await requireAccount(id);
  const config = accountConfigSchema.parse(row.config);
  const backends = (await db().backend.findMany({ orderBy: { name: "asc" } })).map((backend) =>
    backendConfigSchema.parse(backend.config),
  );
  return (row.cloudId && cloudModule(config.cloud).events?.setup({ config, cloudId: row.cloudId, backends })) || [];
});

export const makeConsoleChange = action("scan:run", nothing, async (actor) => changeInConsole(actor.name));
