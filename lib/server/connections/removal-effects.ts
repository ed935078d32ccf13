/** What a removal will do, for the dialog that asks first. */
import { z } from "zod";
import { id, query } from "../access/operation";
import { notFound } from "../access/scope";
import type { Prisma, Stack } from "../db/client";
import { NOT_REREADS } from "../events/rereads";
import { db } from "../runtime";
import { ACTIVE_STATUSES, DRAFT_STATUSES } from "../surgeries/status";
import { STATE_BACKUPS } from "../../surgery/execute/journal";
import { clustersHostedBy } from "./cluster-hosts";
import { stacksReadWith } from "./dependents";

export interface RemovalEffect {
  /** Anything that `blocks` must be dealt with first. */
  outcome: "blocks" | "deleted" | "affected" | "kept";
  text: string;
  stacks: Pick<Stack, "id" | "name">[];
}

type Maybe = RemovalEffect | false;

function effect(outcome: RemovalEffect["outcome"], text: string, stacks: RemovalEffect["stacks"] = []): RemovalEffect {
  return { outcome, text, stacks: stacks.map(({ id, name }) => ({ id, name })) };
}

/** "2 scans and 1 finding", without those of which there are none. */
function counted(counts: Record<string, number>): string {
  const parts = Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([noun, count]) => `${count.toLocaleString("en")} ${count === 1 ? noun : noun.replace(/y$/, "ie") + "s"}`);
  return new Intl.ListFormat("en-GB").format(parts);
}

async function historyOf({ id: stackId }: Stack): Promise<string> {
  const where = { stackId };
  return counted({
    scan: await db().scan.count({ where: { ...where, ...NOT_REREADS } }),
    finding: await db().finding.count({ where }),
    "ignore rule": await db().ignoreRule.count({ where }),
  });
}

function stacksWhere(where: Prisma.StackWhereInput): Promise<Stack[]> {
  return db().stack.findMany({ where, orderBy: { name: "asc" } });
}

async function deletedWith(stacks: Stack[], what: string): Promise<RemovalEffect[]> {
  const histories = await Promise.all(stacks.map(historyOf));
  return stacks.map((stack, index) =>
    effect("deleted", `${what}${histories[index] && `, with ${histories[index]}`}:`, [stack]),
  );
}

const CREDENTIALS = effect("deleted", "Its settings and stored credentials.");

/** Each gives undefined when there is no such thing. */
const EFFECTS = {
  async account(id: string) {
    const row = await db().account.findUnique({ where: { id } });
    if (!row) return undefined;
    const readers = await stacksReadWith(row);
    return [
      CREDENTIALS,
      ...(await deletedWith(
        await stacksWhere({ accountId: id }),
        "Its list of unmanaged resources and their baseline",
      )),
      ...(await clustersHostedBy(row)).map((name) =>
        effect("affected", `The cluster ${name} signs in through it, and goes unchecked until you add it back.`),
      ),
      readers.length > 0 &&
        effect(
          "affected",
          "These stacks are read with it. Their resources go unchecked until you add it back or choose another account:",
          readers,
        ),
    ];
  },

  async backend(id: string) {
    if (!(await db().backend.findUnique({ where: { id } }))) return undefined;
    const users = await stacksWhere({ backendId: id });
    return [
      users.length > 0 && effect("blocks", "These stacks keep their state there. Remove them first:", users),
      CREDENTIALS,
    ];
  },

  async repository(id: string) {
    const row = await db().repository.findUnique({ where: { id } });
    if (!row) return undefined;
    const users = await stacksWhere({ repositoryId: id, kind: { not: "pipeline" } });
    return [
      users.length > 0 && effect("blocks", "These stacks take their code from it. Change or remove them first:", users),
      CREDENTIALS,
      ...(await deletedWith(await stacksWhere({ repositoryId: id, kind: "pipeline" }), "Its pipeline audit")),
      (await db().review.count({ where: { repositoryId: id } })) > 0 &&
        effect("deleted", "Its reviews. Their comments stay on the forge."),
      row.sealedWebhookSecret !== null && effect("affected", "Its push webhook is refused from then on."),
    ];
  },

  async stack(id: string) {
    const stack = await db().stack.findUnique({ where: { id } });
    if (!stack) return undefined;
    const surgeries = (status: Prisma.StringFilter): Promise<number> =>
      db().surgery.count({ where: { stackId: id, status } });
    const history = await historyOf(stack);
    const drafts = counted({ "draft plan": await surgeries({ in: [...DRAFT_STATUSES] }) });
    const requests = counted({ request: await surgeries({ equals: "requested" }) });
    const kept = counted({
      surgery: await surgeries({ notIn: [...DRAFT_STATUSES] }),
      "state backup": await db().surgery.count({
        where: {
          stackId: id,
          status: { notIn: [...DRAFT_STATUSES] },
          secrets: { some: { item: { in: STATE_BACKUPS } } },
        },
      }),
    });
    const accounts = (await db().tally.findMany({ where: { stackId: id } })).map(({ account }) => account);
    const inventories = stack.backendId ? await stacksWhere({ account: { cloudId: { in: accounts } } }) : [];
    return [
      (await surgeries({ in: [...ACTIVE_STATUSES] })) > 0 &&
        effect("blocks", "A surgery is under way. Wait until it has ended."),
      effect("deleted", stack.sealedVariables ? "Its settings and stored variables." : "Its settings."),
      history !== "" && effect("deleted", `${history}.`),
      drafts !== "" && effect("deleted", `${drafts}.`),
      requests !== "" && effect("affected", `${requests} for approval will be withdrawn.`),
      inventories.length > 0 && effect("affected", "Its resources may then be listed as unmanaged, in:", inventories),
      kept !== "" && effect("kept", `${kept}, under Surgeries.`),
      effect("kept", "Audit entries and shared links."),
    ];
  },
} satisfies Record<string, (id: string) => Promise<Maybe[] | undefined>>;

export const removalEffects = query(
  "administer",
  z.object({ kind: z.enum(["account", "backend", "repository", "stack"]), id }),
  async (_actor, { kind, id }): Promise<RemovalEffect[]> => {
    const effects: Maybe[] | undefined = await EFFECTS[kind](id);
    if (!effects) throw notFound(kind);
    return effects.filter((each) => each !== false);
  },
);
