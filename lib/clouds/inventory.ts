import { at, text, type Attributes } from "../drift/attributes";
import type { Identity } from "./account";
import type { Kind } from "./kind";
import { KINDS, crnOf } from "./registry";
import type { Inventory } from "./session-types";
import type { Sweep } from "./sweep";
import { failureOf } from "./transport";

export function nameOf(kind: Kind, live: Attributes): string | undefined {
  return kind.displayName?.(live) || text(at(live, "tags.Name")) || text(live.name) || undefined;
}

export async function takeInventory(
  sweep: Sweep,
  identity: Identity,
  regions: string[],
  managed: ReadonlySet<string>,
): Promise<Inventory> {
  const inventory: Inventory = { items: [], gaps: [] };

  async function take(kind: Kind, region: string) {
    const { type } = kind;
    const listed = await sweep.listAll(kind, region);
    let { error } = listed;
    await Promise.all(
      [...listed.found].map(async ([id, live]) => {
        const crn = crnOf(kind, identity.account, region, id);
        try {
          if (managed.has(crn) || (await kind.foreign?.(live, sweep.api(region, true)))) return;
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

  const kinds = KINDS.filter((kind) => kind.cloud === identity.cloud && kind.inventory);
  await Promise.all(kinds.flatMap((kind) => (kind.global ? [""] : regions).map((region) => take(kind, region))));
  inventory.items.sort((left, right) => left.crn.localeCompare(right.crn, "en"));
  inventory.gaps.sort((left, right) =>
    `${left.type} ${left.region}`.localeCompare(`${right.type} ${right.region}`, "en"),
  );
  return inventory;
}
