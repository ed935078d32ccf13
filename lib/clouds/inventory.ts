import { at, text, type Attributes } from "../drift/attributes";
import type { Identity } from "./account";
import { crnOf } from "./crn";
import { idOf, type Kind } from "./kind";
import { KINDS, kindOf } from "./registry";
import type { Inventory, InventoryOptions } from "./session-types";
import type { Sweep } from "./sweep";
import { failureOf } from "./transport";

export function nameOf(kind: Kind, live: Attributes): string | undefined {
  return kind.displayName?.(live) || text(at(live, "tags.Name")) || text(live.name) || undefined;
}

export async function takeInventory(
  sweep: Sweep,
  identity: Identity,
  regions: string[],
  { managed, wants = () => true }: InventoryOptions,
): Promise<Inventory> {
  const kinds = KINDS.filter(
    (kind) => kind.cloud === identity.cloud && (kind.inventory || kind.within) && wants(kind.type),
  );
  const types = kinds.map((kind) => kind.type);
  const inventory: Inventory = { items: [], managed: [], regions, types, gaps: [] };

  async function take(kind: Kind, region: string) {
    const { type } = kind;
    const listed = await (kind.within ? listWithin(kind, region) : sweep.listAll(kind, region));
    let { error } = listed;
    await Promise.all(
      [...listed.found].map(async ([id, live]) => {
        const crn = crnOf(kind, identity.account, region, id);
        try {
          if (managed.has(crn)) return void inventory.managed.push({ type, region, id });
          if (await kind.foreign?.(live, sweep.api(region, true))) return;
          const exposure = await kind.exposure?.(live, sweep.api(region, true)).then(
            (exposure) => exposure && { exposure },
            (cause: unknown) => ({ exposureUnread: failureOf(cause).reason }),
          );
          inventory.items.push({ crn, type, region, id, name: nameOf(kind, live), ...(exposure || {}) });
        } catch (cause) {
          error ??= cause;
        }
      }),
    );
    if (error) inventory.gaps.push({ type, region, ...failureOf(error) });
  }

  async function listWithin(kind: Kind, region: string): ReturnType<Sweep["listAll"]> {
    const holder = kindOf(kind.within!.type)!;
    const holders = await sweep.listAll(holder, region);
    const ids = [...holders.found.keys()].filter((id) => managed.has(crnOf(holder, identity.account, region, id)));
    const lists = await Promise.allSettled(ids.map((id) => kind.within!.list(sweep.api(region, true), id)));
    const found = lists.flatMap((list) => (list.status === "fulfilled" ? list.value : []));
    const error: unknown = lists.find((list) => list.status === "rejected")?.reason;
    return { found: new Map(found.map((live) => [idOf(kind, live)!, live])), error };
  }

  await Promise.all(kinds.flatMap((kind) => (kind.global ? [""] : regions).map((region) => take(kind, region))));
  inventory.items.sort((left, right) => left.crn.localeCompare(right.crn, "en"));
  inventory.gaps.sort((left, right) =>
    `${left.type} ${left.region}`.localeCompare(`${right.type} ${right.region}`, "en"),
  );
  return inventory;
}
