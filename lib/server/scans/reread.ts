/** Reads again what events named, and no more. */
import { readerFor } from "../../readers/for-depth";
import type { Scope } from "../../report/types";
import { compare } from "../../scan/compare";
import type { Comparison } from "../../scan/types";
import type { Stack } from "../../stack/types";
import type { State } from "../../terraform/state";
import { accountRegionOf } from "../../clouds";
import { stacksSharing } from "../events/name-index";
import { canonicalService, cloudInstances, servicesIn } from "../events/names";
import { isAddress, serviceIn } from "../events/targets";
import { holdingsOf } from "../stacks/neighbours";
import { openStack } from "../stacks/open-stack";
import { settingsOf } from "../stacks/settings";
import type { ScanContext } from "./runner";
import { waitOn } from "./slots";
import { warmCodeOf } from "./warm-code";

function scopeIn(state: State, targets: string[]): Scope {
  const services = targets.flatMap((target) => serviceIn(target) ?? []);
  const instances = services.length > 0 ? cloudInstances(state) : [];
  const serviceOf = servicesIn(instances);
  const ofServices = instances.filter(({ type, attributes }) => {
    const own = accountRegionOf(type, attributes).region;
    return services.some(
      ({ service, region }) => canonicalService(service) === serviceOf(type) && (!region || !own || region === own),
    );
  });
  return { addresses: [...new Set([...targets.filter(isAddress), ...ofServices.map(({ address }) => address)])] };
}

export interface Compared {
  stack: Stack;
  comparison: Comparison;
}

/** A deep stack is read with its providers: see `judgeReread`. */
export async function compareAgain(context: ScanContext): Promise<Compared> {
  const { stack: row, rereads, signal } = context;
  const open = async (options?: Parameters<typeof openStack>[1]): Promise<Stack> => {
    const opened = await openStack(row.id, options);
    waitOn(row.backendId!);
    await opened.snapshot();
    return opened;
  };
  // An apply may be of a newer commit, and so may any state that has been written since.
  let warm = rereads.some(({ applyAt }) => applyAt) ? undefined : await warmCodeOf(row);
  let stack = await open({ deployed: warm?.code });
  if (warm && warm.stateVersion !== (await stack.snapshot()).version) [warm, stack] = [undefined, await open()];

  const targets = rereads.map(({ target }) => target);
  const scope = scopeIn((await stack.snapshot()).state, targets);
  const { others } = stack;
  // Only what could be another stack's new part needs every neighbour's state as it is now.
  stack.others = async (state, onGap, asOf) =>
    asOf === "request"
      ? (await holdingsOf({ id: { in: await stacksSharing(row.id, scope.addresses) } })).owned
      : others(state, onGap, asOf);
  try {
    const reader = await readerFor(stack, settingsOf(row).depth === "quick" ? "quick" : "full");
    return { stack, comparison: await compare(stack, reader, scope, { signal, evaluation: warm?.evaluation }) };
  } finally {
    stack.close();
  }
}
