import { cloudOf, idOf, kindOf, placeOf } from "../../clouds";
import type { Evaluation } from "../../code/hcl/types";
import { secretVariables, storedStateOf } from "../../readers/plan/plan-state";
import type { ReportDiagnostic } from "../../report/types";
import { secretTexts } from "../../secrets/mask";
import { Links } from "../../stack/connections";
import { evaluateCode } from "../../stack/evaluate";
import { ClaimIndex, ownershipOf, partsOwnedBy } from "../../stack/ownership";
import { providerKey, providerUses } from "../../stack/provider-uses";
import { moduleAddress, parseAddress } from "../../terraform/address";
import type { Plan, PlannedChange } from "../../terraform/plan-json";
import { secretsOf } from "../../terraform/state-secrets";
import { doubt, doubtAbsencesIfStale } from "../absence";
import { addActors } from "../actors";
import { explainDisputes } from "../causes/explain";
import { judgeWithClaims } from "../claims";
import { type Judged, REASONS } from "../judge";
import { markSecrets } from "../publish/mark-secrets";
import type { Comparison, ScanRequest } from "../types";
import { judgePlanned, type PlannedFacts } from "./judge-planned";

/** A plan made elsewhere needs neither the state nor the cloud. */
export interface PlanRequest
  extends Omit<ScanRequest, "snapshot" | "connect">, Partial<Pick<ScanRequest, "snapshot" | "connect">> {
  plan: Plan;
}

/** Turns a plan into the comparison that a sweep would give. Its values are in clear text. */
export async function comparePlan(request: PlanRequest): Promise<Comparison> {
  const { name, plan, snapshot, code, connect, only } = request;
  const startedAt = new Date();
  const diagnostics: ReportDiagnostic[] = [];
  const state = { ...storedStateOf(plan), ...(snapshot && { lineage: snapshot.state.lineage }) };
  for (const instance of state.instances.values()) {
    instance.provider = snapshot?.state.instances.get(instance.address)?.provider ?? instance.provider;
  }
  const evaluation = code && (await evaluateCode(code, state));
  const links = new Links(providerUses(state, evaluation), connect ?? (async () => ({ skipped: "" })));

  const isCurrent = ({ mode, deposed }: PlannedChange): boolean => mode === "managed" && !deposed;
  const stateAddress = ({ address, previous_address }: PlannedChange): string => previous_address ?? address;
  const changes = new Map(plan.resource_changes.filter(isCurrent).map((change) => [stateAddress(change), change]));
  const gone = new Set(
    plan.resource_drift.filter((it) => isCurrent(it) && it.change.actions[0] === "delete").map(stateAddress),
  );
  const isWanted = ({ address }: { address: string }): boolean => !only || only.includes(address);
  const facts = [...state.instances.values()]
    .filter((instance) => instance.mode === "managed" && isWanted(instance))
    .map((instance): PlannedFacts => ({
      instance,
      presence: evaluation?.find(instance.address),
      place: links.placeOf(providerKey(instance.provider), placeOf(instance.type, instance.attributes)),
      planned: changes.get(instance.address),
      isGone: gone.has(instance.address),
    }));

  const claims = new ClaimIndex();
  claims.add(ownershipOf(state));
  for (const { instance, planned, place } of facts)
    claims.add(partsOwnedBy(instance.type, planned?.change.before ?? instance.attributes, place));
  const judged = await judgeWithClaims(facts, judgePlanned, { claims, others: request.others, diagnostics });
  if (connect) await Promise.all(judged.map((resource) => checkAccount(resource, links)));
  const inState = new Set<string>(state.instances.keys());
  const unapplied = [...changes].filter(([address, change]) => !inState.has(address) && isWanted(change));
  const resources = [...judged, ...unapplied.map(([, change]) => notInState(change, evaluation))];
  if (snapshot) await doubtAbsencesIfStale(resources, snapshot);

  const memory = await explainDisputes(resources, state, request);
  markSecrets(resources, state, [...secretsOf(snapshot?.state), ...secretTexts(secretVariables(plan))]);
  if (request.withActors) await addActors(resources);
  return { name, mode: "deep", startedAt, state: snapshot?.state, evaluation, resources, diagnostics, memory };
}

/** With another account's credentials, Terraform takes everything for deleted. */
async function checkAccount(resource: Judged, links: Links): Promise<void> {
  const { type, attributes, provider } = resource.instance!;
  const cloud = cloudOf(type);
  if (!cloud || !["missing", "drift"].includes(resource.result.status)) return;
  const link = await links.open(providerKey(provider), cloud, placeOf(type, attributes));
  const isMissing = resource.result.status === "missing";
  if ("reason" in link)
    return void (
      isMissing &&
      link.failed &&
      doubt(resource, `its account is in doubt: ${link.reason.replace(/\.$/, "")}`)
    );
  const kind = kindOf(type);
  const id = kind && idOf(kind, attributes);
  if (!id) return;
  const target = { id, region: kind.global ? "" : (resource.result.region ?? link.region ?? ""), state: attributes };
  resource.read = { session: link.session, kind, target };
  if (isMissing && (await link.session.readFresh(kind, target)).status === "found") {
    doubt(resource, "only by Terraform: the account has it. Check which credentials the provider uses");
  }
}

function notInState({ address, type, change }: PlannedChange, evaluation: Evaluation | undefined): Judged {
  const declared = evaluation?.resources.get(address);
  const verdict = change.importing
    ? { status: "adopted" as const, reason: REASONS.imported }
    : { status: "missing" as const, reason: REASONS.neverApplied };
  const result = { address, type, module: moduleAddress(parseAddress(address).module) || undefined, ...verdict };
  return { result, differences: [], ignored: [], declared, block: declared?.block };
}
