/** Makes an approved update through a resource's provider, which reads and plans once more first. */
import type { Json } from "../../base/json";
import { isUserError, messageOf, UserError } from "../../base/user-error";
import { costsOf, providerLimitOn } from "../../clouds";
import { items } from "../../drift/attributes";
import { overlapsAny } from "../../drift/compare";
import { fits } from "../../drift/planned-origin";
import { secretTexts } from "../../secrets/mask";
import type { StateInstance } from "../../terraform/state";
import { hashOf } from "../plan/fingerprint";
import { describeProvider } from "../plan/preview";
import type { CloudOperation } from "../plan/schema";
import { type LiveResource, type PlannedUpdate, planUpdate, type StackProviders } from "../plan/stack-providers";
import { fieldOf, hasValue, isFaint, type ValueChange } from "../plan/value-changes";
import { DEFERRED, isDeferred } from "../remedies/revert-preview";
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
  const secrets = secretTexts(
    update.moves.flatMap(({ sensitive, from, to }) => (sensitive ? [from, to] : [])),
    4,
  );
  const explained = <T>(work: Promise<T>): Promise<T> =>
    work.catch((cause: unknown) => {
      throw isUserError(cause)
        ? new UserError(providers.explain(cause, instance, secrets), "unavailable", { cause })
        : cause;
    });
  const isMove = ({ path }: ValueChange): boolean =>
    overlapsAny(
      path,
      update.moves.map((move) => move.path),
    );
  const isExtra = ({ path }: ValueChange): boolean =>
    overlapsAny(
      path,
      update.extras.map((extra) => extra.path),
    );
  const isUnmet = (change: ValueChange): boolean => isMove(change) && !isFaint(change);
  const isSideEffect = (change: ValueChange): boolean => !isMove(change) && !isExtra(change) && !isFaint(change);

  async function look(): Promise<LiveResource & PlannedUpdate> {
    const found = await providers.read(instance, update.withoutDefaultTags);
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
      const isSame = wasBegun
        ? !strange()
        : hashOf(now.changes.filter(isMove)) === hashOf(update.moves.map(bare)) && !strange();
      if (!isSame)
        throw stale(`${address} has changed since the surgery began, so it and any after it were left alone`);
    },
    async change(begin) {
      if (!now.changes.some(isMove)) return;
      const moved = strange();
      if (moved)
        throw new UserError(
          `Someone changed ${fieldOf(moved)} while the surgery was interrupted, so it was left alone.`,
        );
      const label = `through ${describeProvider(planned.provider!)}`;
      await begin(`Update ${address} ${label}`, 0);
      await apply().catch(async (error: unknown) => {
        // The answer may have been lost after the change was made.
        const seen = isUserError(error) ? await look().catch(() => undefined) : undefined;
        if (!seen || seen.changes.some(isUnmet)) throw error;
        run.remark(`The provider reported a failure for ${address}, but had made the change: ${messageOf(error)}`);
      });

      // Some updates reset what they leave out, which no plan shows. The same configuration puts that back.
      const seen = await look().catch(() => undefined);
      const lost = seen?.changes.filter(isSideEffect) ?? [];
      if (!seen || lost.length === 0 || !canPutBack(seen, lost)) return;
      now = seen;
      await begin(`Put back ${names(lost)}, which the update reset, ${label}`, 1);
      await apply().catch((cause: unknown) => {
        if (!isUserError(cause)) throw cause;
        const what = `The update also reset ${names(lost)}, which could not be put back. Restore that by hand.`;
        throw new UserError(`${what} ${cause.message}`, "unavailable", { cause });
      });
      run.remark(`The update of ${address} also reset ${names(lost)}, so that was put back.`);
    },
    async whatDiffers() {
      now = await look();
      const unmet = now.changes.filter(isUnmet);
      if (unmet.length > 0) return `${names(unmet)} still differs.${isDeferred(now) ? ` ${DEFERRED}` : ""}`;
      const others = now.changes.filter(isSideEffect);
      if (others.length > 0) run.remark(`${names(others)} of ${address} changed meanwhile too. Scan to see it.`);
      return undefined;
    },
  };

  async function apply(): Promise<void> {
    const { value } = await explained(now.open.provider.apply(now.current, now.plan));
    if (value.id !== now.current.value.id)
      run.remark(`The update gave ${address} another id. Remove it from the state, and import it again.`);
  }

  function canPutBack({ schema, plan, live }: LiveResource & PlannedUpdate, lost: ValueChange[]): boolean {
    const moves = lost.map((change) => ({ ...change, field: fieldOf(change) }));
    if (plan.replacePaths.length > 0 || providerLimitOn(instance.type, moves, live)) return false;
    if (costsOf(instance.type, moves, live).length > 0) return false;
    return lost.every(({ path, to }) => hasValue(schema, update.before, path, to));
  }
}

function names(changes: ValueChange[]): string {
  return [...new Set(changes.map(fieldOf))].join(", ");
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
