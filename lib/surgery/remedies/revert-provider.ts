/** Chooses what a resource's provider is to change in a revert or its undo, and what it is to hold. */
import type { Json } from "../../base/json";
import { SAVED_PLAN } from "../../clouds";
import { overlapsAny } from "../../drift/compare";
import type { Difference } from "../../drift/difference";
import { fits } from "../../drift/planned-origin";
import { changesBetween, fieldOf, hasValue, holding, valueAtPath, type ValueChange } from "../plan/value-changes";
import { type Baseline, ownersOf } from "./revert-baseline";
import { planHolding, type ProviderRepair, Refusal } from "./revert-holding";
import { changedAgain, type ProviderMove, type Update } from "./revert-records";

/** Each is one more plan. */
const MAX_COMPANIONS = 8;

/** `spare` may be reverted too, where the chosen ones cannot move without them. */
export async function planRevertWith(
  baseline: Baseline,
  chosen: Difference[],
  spare: Difference[],
): Promise<ProviderRepair> {
  let first: Refusal | undefined;
  const companions = [[], ...spare.slice(0, MAX_COMPANIONS).map((one) => [one]), ...(spare.length > 1 ? [spare] : [])];
  for (const others of companions) {
    try {
      const repair = await attempt(baseline, [...chosen, ...others]);
      const along = others.map(({ field }) => `${field} is reverted too, because it cannot be left as it is alone.`);
      return { ...repair, warnings: [...along, ...repair.warnings] };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (!(first ??= error).isPartial) break;
    }
  }
  throw first!;
}

async function attempt(baseline: Baseline, chosen: Difference[]): Promise<ProviderRepair> {
  const { pending, live } = baseline;
  const isChosen = (change: ValueChange): boolean => {
    const owners = ownersOf(baseline, change);
    return owners.length > 0 && owners.every((owner) => chosen.includes(owner));
  };
  const hashed = chosen.find(({ declaredUnknown, declared }) => declaredUnknown && isHash(declared));
  if (hashed) {
    const why = `The state keeps only a hash of ${hashed.field}, and the code's value is unknown: ${hashed.declaredUnknown}`;
    throw new Refusal(baseline, `${why.replace(/\.$/, "")}. ${SAVED_PLAN}`);
  }
  const held = pending.filter((change) => !isChosen(change));
  const repair = await planHolding(baseline, live, held, pending.filter(isChosen), isChosen);
  const unmet = chosen.find((it) => !repair.moves.some((move) => ownersOf(baseline, move).includes(it)));
  if (unmet) throw new Refusal(baseline, `It plans no change to ${unmet.field} alone. ${SAVED_PLAN}`, true);
  const moves = repair.moves.map((move) => ({
    ...move,
    sensitive: ownersOf(baseline, move).some((it) => it.sensitive),
  }));
  return { ...repair, moves };
}

function isHash(value: Json): boolean {
  return typeof value === "string" && /^([\da-f]{40}|[\da-f]{64})$/.test(value);
}

/** Brings back what `done` changed, and holds all else. Undefined when the cloud has the earlier values. */
export async function planUndoWith(baseline: Baseline, done: Update): Promise<ProviderRepair | undefined> {
  const { schema, live, pending, instance } = baseline;
  const left = done.moves.filter(({ path, from }) => !hasValue(schema, live, path, from));
  // The cloud fills in what a block leaves to it.
  const moved = left.find(({ path, to }) => !hasValue(schema, live, path, to) && !fits(to, valueAtPath(live, path)));
  if (moved) throw changedAgain(instance.address, fieldOf(moved));
  if (left.length === 0) return undefined;
  const doneAt = (change: ValueChange): ProviderMove | undefined =>
    left.find((it) => overlapsAny(change.path, [it.path])) ?? left.find((it) => fieldOf(it) === fieldOf(change));
  const since = changesBetween(schema, done.before, live).filter((change) => !doneAt(change));
  const earlier = holding(live, done.before, left, since);
  const repair = await planHolding(baseline, earlier, [...pending, ...left], [], (change) => !!doneAt(change));
  const wrong = left.find((it) => !repair.moves.some((move) => doneAt(move) === it));
  if (wrong) throw new Refusal(baseline, `It cannot give ${fieldOf(wrong)} its earlier value. Do that by hand.`);
  return { ...repair, moves: repair.moves.map((move) => ({ ...move, sensitive: doneAt(move)!.sensitive })) };
}
