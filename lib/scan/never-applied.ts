import { isUserError } from "../base/user-error";
import { crnOf, idOf, kindOf, placeOf } from "../clouds";
import { nameOf } from "../clouds/inventory";
import type { DeclaredResource, Evaluation } from "../code/hcl/types";
import { declaredAttributes } from "../drift/declared";
import { REASONS } from "./judge";
import type { ComparedResource } from "./types";
import { type Links, regionFor } from "../stack/connections";
import type { ClaimIndex } from "../stack/ownership";
import { declaredProviderKey } from "../stack/provider-uses";

interface Context {
  evaluation: Evaluation;
  links: Links;
  claims: ClaimIndex;
  notBefore: number;
}

type Verdict = Partial<ComparedResource["result"]>;

const NEVER_APPLIED: Verdict = { status: "missing", reason: REASONS.neverApplied };

/** A resource that the code declares and the state lacks. */
export async function judgeUnapplied(declared: DeclaredResource, context: Context): Promise<ComparedResource> {
  const { address, type, module, block } = declared;
  const imported = context.evaluation.imports.find(({ to }) => to === address);
  const verdict: Verdict = imported
    ? { status: "adopted", reason: REASONS.imported }
    : await lookInCloud(declared, context);
  const result = { address, type, module: module || undefined, status: "missing" as const, ...verdict };
  return { result, differences: [], ignored: [], declared, block };
}

/** Where the code names it, it may exist all the same: made by hand, or excised from the state. */
async function lookInCloud(declared: DeclaredResource, { links, claims, notBefore }: Context): Promise<Verdict> {
  const kind = kindOf(declared.type);
  if (!kind) return NEVER_APPLIED;
  const attributes = declaredAttributes(declared, declared.keys([]).keys);
  const own = placeOf(declared.type, attributes);
  const link = await links.open(declaredProviderKey(declared), kind.cloud, own);
  if ("reason" in link) return { status: "unchecked", ...link };
  const region = regionFor(kind, own, link);
  if (typeof region !== "string") return { status: "unchecked", ...region };
  const { session, account } = link;
  const place = { account, region: region || undefined };

  try {
    const name = nameOf(kind, attributes) ?? idOf(kind, attributes);
    const ids = name && kind.inventory ? await session.findByName(kind, region, name, { notBefore }) : [];
    const id = ids.find(
      (candidate) => !claims.on(kind.type, candidate, account, region).some(({ field }) => field === "*"),
    );
    if (!id) return { ...NEVER_APPLIED, ...place };
    const reason = `It is not in the state, but the cloud has one of that name (${id}). Import it, or rename one.`;
    return { status: "unchecked", reason, crn: crnOf(kind, account, region, id), ...place };
  } catch (error) {
    if (!isUserError(error)) throw error;
    return { status: "unchecked", reason: error.message, failed: true, ...place };
  }
}
