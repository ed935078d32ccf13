/** Turns a provider's planned change into what is shown and approved. */
import { costsOf, isAmong } from "../../clouds";
import { overlapsAny } from "../../drift/compare";
import { isSensitivePath, sensitivePaths } from "../../providers/values/marks";
import { declaredSecrets } from "../../readers/provider/secrets";
import { looksSecret } from "../../secrets/mask";
import { secretsOf } from "../../terraform/state-secrets";
import { powerCalls } from "../execute/power";
import { fingerprintOf } from "../plan/fingerprint";
import { plannedChange, type Planning } from "../plan/planning";
import type { PlannedChange } from "../plan/schema";
import type { LiveResource } from "../plan/stack-providers";
import { fieldOf, isFaint, isMerged } from "../plan/value-changes";
import type { Baseline } from "./revert-baseline";
import type { ProviderRepair } from "./revert-holding";
import type { ProviderMove, Work } from "./revert-records";

export const DEFERRED =
  "The code does not set apply_immediately, so AWS may hold the change until the next maintenance window.";

export function isDeferred({ schema, live }: LiveResource): boolean {
  return "apply_immediately" in schema.attributes && live.apply_immediately !== true;
}

export async function workByProvider(planning: Planning, baseline: Baseline, repair: ProviderRepair): Promise<Work> {
  const { resource, instance, open, live } = baseline;
  const { recomputed, warnings, ...update } = repair;
  const { address, type } = instance;
  const known = [...secretsOf(planning.state), ...declaredSecrets(resource.declared)];
  const masked = (move: ProviderMove): ProviderMove => ({
    ...move,
    sensitive: isSecret(baseline, repair, move, known),
  });
  const moves = update.moves.map(masked);
  const shown = shownChanges(moves);
  const extras = shownChanges(update.extras.filter((change) => !isFaint(change)).map(masked));
  const always = await powerCalls(resource, shown);
  const { source, version } = open.installed;
  return {
    planned: {
      address,
      crn: resource.result.crn ?? "",
      fingerprint: await fingerprintOf({ moves: update.moves, extras: update.extras }, planning.id),
      region: resource.read?.target.region ?? "",
      steps: [],
      always,
      provider: { source, version, recomputed },
    },
    record: { address, moves: [], secrets: {}, update: { ...update, moves } },
    type,
    changes: [...shown, ...extras].map(plannedChange),
    warnings: [
      ...costsOf(type, shown, live),
      ...(always.some(({ action }) => action === "StopInstances")
        ? ["The provider starts the stopped instance when it is done, and Suture then stops it again."]
        : []),
      ...(isDeferred(baseline) && shown.some(({ field }) => isAmong("*", field)) ? [DEFERRED] : []),
      ...warnings,
    ],
  };
}

/** Of a tag, the value that the cloud gets: its own or its provider's. */
function shownChanges(moves: ProviderMove[]): PlannedChange[] {
  const byField = new Map<string, ProviderMove>();
  for (const move of moves) if (isMerged(move) || !byField.has(fieldOf(move))) byField.set(fieldOf(move), move);
  return [...byField].map(([field, move]) => ({ ...move, field }));
}

function isSecret(
  { schema, instance, resource, live }: Baseline,
  { config }: ProviderRepair,
  move: ProviderMove,
  known: string[],
): boolean {
  const { path, from, to } = move;
  const marked = [...instance.sensitivePaths, ...sensitivePaths(schema, live), ...sensitivePaths(schema, config)];
  if (move.sensitive || isSensitivePath(schema, [...path]) || overlapsAny(path, marked)) return true;
  if (resource.declared?.get(path).sensitive) return true;
  return looksSecret(
    instance.type,
    { field: fieldOf(move), declared: to, state: null, live: from, cause: "cloud" },
    known,
  );
}
