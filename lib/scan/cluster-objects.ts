/** What a provider's reading of a Kubernetes object leaves open: which cluster it came from, and who changed it. */
import { isBlank, type Json, jsonAt } from "../base/json";
import { isUserError } from "../base/user-error";
import { cloudOf, type Inspection } from "../clouds";
import { asManifest, asManifestPath, asManifestPlan, MANIFEST, secretPathsOf } from "../clouds/kubernetes/manifest";
import { uidOf } from "../clouds/kubernetes/objects";
import { realigned } from "../clouds/kubernetes/realign";
import { declaredIn } from "../code/hcl/presence";
import type { ValuePath } from "../code/hcl/types";
import type { Attributes } from "../drift/attributes";
import { withControlled, withoutAddedItems } from "../drift/controlled";
import { RULES } from "../drift/rules";
import { type InstanceReading, notFoundBut, unread } from "../readers/types";
import type { Links } from "../stack/connections";
import { providerKey } from "../stack/provider-uses";
import type { ReadInstance } from "./judge";

type Found = Extract<InstanceReading, { status: "found" }>;

const UNPROVEN =
  "nothing shows that this is the cluster that the state was applied to. A data source for the namespace kube-system would";

/** Completes each reading in place, or takes it back. */
export async function inspectClusterObjects(read: ReadInstance[], links: Links): Promise<void> {
  const objects = read.filter(
    ({ instance, reading, fate = "kept" }) =>
      cloudOf(instance.type) === "kubernetes" && reading.status !== "unread" && fate === "kept",
  );
  const providersWhere = (isSame: boolean) =>
    new Set(objects.filter((one) => isStatesOwn(one) === isSame).map(({ instance }) => instance.provider.id));
  const [proven, contradicted] = [providersWhere(true), providersWhere(false)];

  async function complete(one: ReadInstance): Promise<void> {
    const { instance, reading } = one;
    if (reading.status === "found" && instance.type === MANIFEST) compareAsManifest(reading, one);
    if (reading.status === "found" && reading.plan) reading.plan.isInCodeOrder = true;
    const isProven = proven.has(instance.provider.id);
    const isInDoubt = !isProven && (reading.status === "absent" || contradicted.has(instance.provider.id));
    if (isProven && one.link) one.link = { ...one.link, isVouched: true };
    if (!isInDoubt && !(reading.status === "found" && reading.plan && isChanged(reading))) return;

    // Terraform's own plan may have read another cluster than this link's.
    const link = await links.open(providerKey(instance.provider), "kubernetes", {});
    const seen = "reason" in link ? undefined : await link.session.inspect(instance.type, instance.attributes);
    const uid = reading.status === "found" && uidOf(reading.live);
    const agrees = !seen || (seen.exists === (reading.status === "found") && (!uid || seen.uid === uid));
    if (isInDoubt && ("reason" in link || !link.isVouched || !agrees)) {
      const doubt = agrees ? UNPROVEN : "only by its provider: the cluster has it. Check how the provider signs in";
      const other = "Its provider found other objects of the same names. Check which cluster it reads.";
      const refusal = "reason" in link && link.failed ? link : undefined;
      Object.assign(
        one,
        unread(refusal ?? (reading.status === "absent" ? notFoundBut(doubt) : { reason: other, failed: true })),
      );
    } else if (reading.status === "found" && seen && agrees) leaveToControllers(reading, seen, one);
  }

  await Promise.all(
    objects.map((one) =>
      complete(one).catch((error: unknown) => {
        if (!isUserError(error)) throw error;
        Object.assign(one, unread({ reason: error.message, failed: true }));
      }),
    ),
  );
}

/** Whether the object that was found is the very one that the state names. Undefined when nothing says. */
function isStatesOwn({ instance, reading }: ReadInstance): boolean | undefined {
  const [stored, live] = [uidOf(instance.attributes), reading.status === "found" && uidOf(reading.live)];
  return stored && live ? stored === live : undefined;
}

function isChanged({ plan, live }: Found): boolean {
  return !RULES.exact.same(plan!.planned as never, live as never);
}

function compareAsManifest(reading: Found, { instance }: ReadInstance): void {
  // A provider that we host has been read that way already.
  if (reading.plan && !reading.plan.own) {
    const { sensitivePaths } = reading.plan;
    reading.live = asManifest(reading.live);
    reading.plan = {
      ...asManifestPlan(reading.plan, reading.live),
      state: asManifest(instance.attributes),
      sensitivePaths: sensitivePaths.map(asManifestPath),
    };
  }
  reading.plan?.sensitivePaths.push(...secretPathsOf(reading.live));
}

function leaveToControllers(reading: Found, seen: Inspection, { instance, presence }: ReadInstance): void {
  const { plan, live } = reading;
  const controlled = (plan && !plan.startsAfresh && seen.controlled?.(plan.planned, live)) || [];
  if (!plan || controlled.length === 0) return;
  plan.controlled = controlled;
  const values = controlled.filter(({ addedAt }) => !addedAt);
  const { own } = plan;
  reading.live = withoutAddedItems(live, controlled);
  const isSetByCode = (path: ValuePath): boolean =>
    own ? !isBlank(jsonAt(own.config as Json, path)) : declaredIn(presence)?.get(path).status !== "unset";
  const sparing = (planned: Attributes): Attributes =>
    realigned(withControlled(planned, values), reading.live, controlled, isSetByCode);
  plan.planned = sparing(plan.planned);
  if (own?.unignored) own.unignored.planned = sparing(own.unignored.planned);
  plan.state = withoutAddedItems(own?.state ?? plan.state ?? instance.attributes, controlled);
  if (own) Object.assign(own, { live: reading.live, state: plan.state });
  if (!isChanged(reading)) plan.action = undefined;
}
