import { action, nothing, query } from "../access/operation";
import { audit } from "../audit/record";
import { type Stack, toJson, type Tx } from "../db/client";
import { db, transaction } from "../runtime";
import { enqueueScans } from "../scans/enqueue";
import { settingsOf } from "./settings";

const NAMES_SHOWN = 3;

async function quickStacksIn(tx: Tx): Promise<Pick<Stack, "id" | "name" | "settings">[]> {
  const stacks = await tx.stack.findMany({
    where: { kind: "terraform" },
    select: { id: true, name: true, settings: true },
    orderBy: { id: "asc" },
  });
  return stacks.filter((stack) => settingsOf(stack).depth === "quick");
}

export const quickStacks = query("administer", nothing, async () => {
  const names = (await quickStacksIn(db())).map(({ name }) => name).sort();
  return { total: names.length, names: names.slice(0, NAMES_SHOWN) };
});

/** Gives every quick stack full scans, and scans it. */
export const moveToFullScans = action("administer", nothing, async (actor) => {
  const ids = await transaction(async (tx) => {
    const stacks = await quickStacksIn(tx);
    for (const { id, name, settings } of stacks) {
      await tx.stack.update({
        where: { id },
        data: { settings: toJson({ ...settingsOf({ settings }), depth: "full" }) },
        select: { id: true },
      });
      await audit(tx, actor, "stack.changed", { id, name }, { before: { depth: "quick" }, after: { depth: "full" } });
    }
    return stacks.map(({ id }) => id);
  });
  await enqueueScans(ids, { trigger: "manual", requestedBy: actor.name });
  return { moved: ids.length };
});
