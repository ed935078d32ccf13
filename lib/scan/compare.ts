import { accountRegionOf } from "../clouds";
import type { Reader } from "../readers/types";
import { inScope } from "../report/scope";
import { count } from "../report/text";
import type { Scope } from "../report/types";
import { Links } from "../stack/connections";
import { evaluateBodies, evaluateCode } from "../stack/evaluate";
import { providerKey, providerUses } from "../stack/provider-uses";
import type { Connector } from "../stack/types";
import { secretsOf } from "../terraform/state-secrets";
import { takeBackUnprovenAbsences, uncheckAbsencesIfStale, withConfirmed } from "./absence";
import { addActors } from "./actors";
import { explainDisputes } from "./causes/explain";
import { readMemory } from "./causes/memory";
import { addLiveClaims, claimsIn, judgeWithClaims } from "./claims";
import { inspectClusterObjects } from "./cluster-objects";
import type { ReadInstance } from "./judge";
import { judgeUnapplied } from "./never-applied";
import { markSecrets } from "./publish/mark-secrets";
import { askAhead, readParts } from "./read-parts";
import type { Comparison, ScannedStack, ScanOptions } from "./types";
import { watchOf } from "./watch";

const NO_ACCOUNTS: Connector = async () => ({ skipped: "The scan has no access to the cloud." });

/**
 * Compares code, state and cloud, for the whole stack or a part of it. It never writes. Its values are in clear text:
 * `scanStack` gives the safe form.
 */
export async function compare(
  stack: ScannedStack,
  reader: Reader,
  scope?: Scope,
  { access = "read", withActors, onProgress, signal, evaluation: earlier, isPlanTargeted }: ScanOptions = {},
): Promise<Comparison> {
  const code = await stack.code("deployed");
  const snapshot = await stack.snapshot?.();
  const startedAt = new Date();
  const notBefore = snapshot?.readAt ?? startedAt.getTime();
  const state = reader.state?.(snapshot?.state) ?? snapshot!.state;

  if (code) onProgress?.("Evaluating the code");
  const evaluation = earlier ?? (code && (await evaluateCode(code, state)));
  const links = new Links(providerUses(state, evaluation), stack.connect?.(access) ?? NO_ACCOUNTS);
  const instances = [...state.instances.values()].filter(
    ({ mode, address }) => mode === "managed" && inScope(scope, address),
  );

  signal?.throwIfAborted();
  onProgress?.(`Reading ${count(instances.length, "resource")} from the cloud`);
  const placed = instances.map((instance) => ({
    instance,
    presence: evaluation?.find(instance.address),
    place: links.accountRegionOf(providerKey(instance.provider), accountRegionOf(instance.type, instance.attributes)),
  }));
  const claims = claimsIn({ state, evaluation, links });
  const ahead = { claims, links, notBefore, asked: new Map() };
  const [{ mode, reads, unapplied, secrets = [], diagnostics = [] }] = await Promise.all([
    reader.read({ instances, state, code, evaluation, links, notBefore, signal, onProgress }),
    !scope && evaluateBodies(evaluation),
    Promise.all(placed.map((one) => askAhead(one, reader, ahead))),
  ]);
  const remembered = readMemory(stack.memory, state.lineage);
  const read = placed.map((one): ReadInstance => ({
    ...reads.get(one.instance)!,
    ...one,
    watch: watchOf(one.instance, { state, code, remembered }),
  }));

  await inspectClusterObjects(read, links);
  const known = withConfirmed(remembered, read);
  takeBackUnprovenAbsences(read, { confirmed: known.confirmed, isScoped: !!scope, isPlanTargeted });
  addLiveClaims(claims, read);
  diagnostics.push(...(await readParts(read, ahead)));
  const judged = await judgeWithClaims(read, { claims, stack, state, diagnostics });
  const resources = [
    ...judged,
    ...(await judgeUnapplied(unapplied, { state, scope, evaluation, links, claims, notBefore })),
  ];
  if (snapshot) await uncheckAbsencesIfStale(resources, snapshot);
  const memory = await explainDisputes(resources, state, { code, memory: known, scope, signal, onProgress });
  markSecrets(resources, state, snapshot?.state === state ? secrets : [...secrets, ...secretsOf(snapshot?.state)]);
  if (withActors) await addActors(resources, links);
  signal?.throwIfAborted();
  const { name } = stack;
  return { name, mode, scope, startedAt, state: snapshot?.state, evaluation, resources, diagnostics, memory };
}
