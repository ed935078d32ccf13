/** Makes an approved update through a resource's provider, which reads and plans once more first. */
import type { Json } from "../../base/json";
import { isUserError, UserError } from "../../base/user-error";
import { items } from "../../drift/attributes";
import { overlapsAny } from "../../drift/compare";
import { fits } from "../../drift/planned-origin";
import { secretTexts } from "../../secrets/mask";
import type { StateInstance } from "../../terraform/state";
import { hashOf } from "../plan/fingerprint";
import { describeProvider } from "../plan/preview";
import type { CloudOperation } from "../plan/schema";
import { type LiveResource, type PlannedUpdate, planUpdate, type StackProviders } from "../plan/stack-providers";
import { fieldOf, isFaint, type ValueChange } from "../plan/value-changes";
import { DEFERRED } from "../remedies/revert-preview";
import type { Update } from "../remedies/revert-records";
import type { Mender } from "./mender";
import { type Run, stale } from "./run";

type Planned = CloudOperation["resources"][number];

export async function providerMender(
  run: Run,
  providers: StackProviders,
  instance: StateInstance,
  planned: Planned,
  update: Update,
): Promise<Mender> {
  const { address } = instance;
  const secrets = secretTexts(update.moves.flatMap(({ sensitive, from, to }) => (sensitive ? [from, to] : [])), 4);
  const explained = <T>(work: Promise<T>): Promise<T> =>
    work.catch((cause: unknown) => {
      throw isUserError(cause) ? new UserError(providers.explain(cause, instance, secrets), "unavailable", { cause }) : cause;
    });
  const isMove = ({ path }: ValueChange): boolean => overlapsAny(path, update.moves.map((move) => move.path));
  const isExtra = ({ path }: ValueChange): boolean => overlapsAny(path, update.extras.map((extra) => extra.path));

  async function look(): Promise<LiveResource & PlannedUpdate> {
    const found = await providers.read(instance);
    if (!found) throw new UserError(`${address} is no longer found under the id that the state has.`, "conflict");
    return { ...found, ...(await explained(planUpdate(found, update.config))) };
  }

  let now = await look();
  const { source, version } = now.open.installed;
  if (source !== planned.provider!.source || version !== planned.provider!.version)
    throw stale(`it was planned with ${describeProvider(planned.provider!)}, and the stack now uses ${version}`);

  /** What no part of the approved update explains. */
  const strange = (): ValueChange | undefined =>
    now.changes.find((change) => {
      const move = update.moves.find(({ path }) => hashOf(path) === hashOf(change.path));
      return move ? !isOnTheWay(change, move) : !isExtra(change) && !isFaint(change);
    });

  return {
    session: now.open.link?.session,
    isRepeatable: true,
    isDone: () => !now.changes.some(isMove),
    async expectUntouched(wasBegun) {
      const isSame = wasBegun ? !strange() : hashOf(now.changes.filter(isMove)) === hashOf(update.moves.map(bare)) && !strange();
      if (!isSame) throw stale(`${address} has changed since the surgery began, so it and any after it were left alone`);
    },
    async change(begin) {
      if (!now.changes.some(isMove)) return;
      const moved = strange();
      if (moved) throw new UserError(`Someone changed ${fieldOf(moved)} while the surgery was interrupted, so it was left alone.`);
      await begin(`Update ${address} through ${describeProvider(planned.provider!)}`, 0);
      const { value } = await explained(now.open.provider.apply(now.current, now.plan));
      if (value.id !== now.current.value.id)
        run.remark(`The update gave ${address} another id. Remove it from the state, and import it again.`);
    },
    async whatDiffers() {
      now = await look();
      const names = (changes: ValueChange[]): string => [...new Set(changes.map(fieldOf))].join(", ");
      const unmet = now.changes.filter((change) => isMove(change) && !isFaint(change));
      const deferred = now.schema.attributes.apply_immediately && now.live.apply_immediately !== true;
      if (unmet.length > 0) return `${names(unmet)} still differs.${deferred ? ` ${DEFERRED}` : ""}`;
      const others = now.changes.filter((change) => !isMove(change) && !isExtra(change) && !isFaint(change));
      if (others.length > 0) run.remark(`${names(others)} of ${address} changed meanwhile too. Scan to see it.`);
      return undefined;
    },
  };
}

function bare({ path, from, to }: ValueChange): ValueChange {
  return { path, from, to };
}

/** An interrupted update may have removed some of a list's items, and added only some of the others. */
function isOnTheWay(change: ValueChange, move: ValueChange): boolean {
  if (hashOf(change.from) === hashOf(move.from)) return true;
  if (!Array.isArray(move.from ?? move.to)) return false;
  const known: Json[] = [...items(move.from), ...items(move.to)];
  return items(change.from).every((item) => known.some((other) => fits(other, item)));
}
