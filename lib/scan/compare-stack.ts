import { placeOf } from "../clouds";
import type { Evaluation } from "../code/hcl/types";
import { judgeUnapplied } from "./never-applied";
import { readCloud } from "../readers/sweep/read-cloud";
import type { ReportDiagnostic } from "../report/types";
import { Links } from "../stack/connections";
import { evaluateBodies, evaluateCode } from "../stack/evaluate";
import { ClaimIndex, ownershipOf, partsOwnedBy } from "../stack/ownership";
import { providerKey, providerUses } from "../stack/provider-uses";
import type { StateInstance } from "../terraform/state";
import { doubtAbsencesIfStale, doubtUnvouchedAbsences } from "./absence";
import { addActors } from "./actors";
import { explainDisputes } from "./causes/explain";
import { judgeWithClaims } from "./claims";
import { type Facts, judge, type Judged } from "./judge";
import { markSecrets } from "./publish/mark-secrets";
import type { Comparison, ScanRequest } from "./types";

/** Compares code, state and cloud. It never writes. Its values are in clear text: `scanStack` gives the safe form. */
export async function compareStack(request: ScanRequest): Promise<Comparison> {
  const { name, snapshot, code, only, onProgress, signal } = request;
  const { state, readAt: notBefore } = snapshot;
  const startedAt = new Date();
  const diagnostics: ReportDiagnostic[] = [];
  const isWanted = ({ address }: { address: string }): boolean => !only || only.includes(address);

  if (code) onProgress?.("Evaluating the code");
  const evaluation = code && (await evaluateCode(code, state));
  const links = new Links(providerUses(state, evaluation), request.connect);
  const managed = [...state.instances.values()].filter(({ mode }) => mode === "managed");
  const instances = managed.filter(isWanted);

  signal?.throwIfAborted();
  onProgress?.(`Reading ${instances.length} ${instances.length === 1 ? "resource" : "resources"} from the cloud`);
  const [reads] = await Promise.all([readCloud(instances, links, notBefore), !only && evaluateBodies(evaluation)]);
  const facts = instances.map((instance): Facts => ({
    instance,
    presence: evaluation?.find(instance.address),
    read: reads.get(instance)!,
    place: links.placeOf(providerKey(instance.provider), placeOf(instance.type, instance.attributes)),
  }));

  const claims = new ClaimIndex();
  claims.add(ownershipOf(state));
  for (const { instance, read, place } of facts) {
    // A rule that was edited in place is its own resource's drift, and not its group's as well.
    if ("reading" in read && read.reading.status === "found") {
      claims.add(partsOwnedBy(instance.type, { ...instance.attributes, ...read.reading.live }, place));
    }
  }
  const judged = await judgeWithClaims(facts, judge, { claims, others: request.others, diagnostics });

  const unapplied = evaluation
    ? notInState(evaluation, managed)
        .filter(isWanted)
        .map((declared) => judgeUnapplied(declared, { evaluation, links, claims, notBefore }))
    : [];
  const resources: Judged[] = [...judged, ...(await Promise.all(unapplied))];
  doubtUnvouchedAbsences(judged, facts);
  await doubtAbsencesIfStale(resources, snapshot);
  const memory = await explainDisputes(resources, state, request);
  markSecrets(resources, state);
  if (request.withActors) await addActors(resources);
  signal?.throwIfAborted();
  return { name, mode: "sweep", startedAt, state, evaluation, resources, diagnostics, memory };
}

function notInState(evaluation: Evaluation, managed: StateInstance[]) {
  const applied = new Set<string>(managed.map(({ address }) => address));
  for (const { address } of managed) {
    const presence = evaluation.find(address);
    if (presence.status !== "declared" || presence.resource.address === address) continue;
    applied.add(presence.resource.address);
  }
  return [...evaluation.resources.values()].filter(({ address }) => !applied.has(address));
}
