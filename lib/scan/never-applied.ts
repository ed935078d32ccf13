import { isUserError } from "../base/user-error";
import { crnOf, idOf, kindOf, accountRegionOf } from "../clouds";
import { nameOf } from "../clouds/inventory";
import type { DeclaredResource, Evaluation } from "../code/hcl/types";
import { declaredAttributes } from "../drift/declared";
import type { ReadResult } from "../readers/types";
import { inScope } from "../report/scope";
import type { Scope } from "../report/types";
import { type Links, regionFor } from "../stack/connections";
import type { ClaimIndex } from "../stack/ownership";
import { pendingImports } from "../stack/pending-imports";
import { declaredProviderKey } from "../stack/provider-uses";
import { moduleAddress, parseAddress } from "../terraform/address";
import type { State } from "../terraform/state";
import { REASONS } from "./judge";
import type { ComparedResource } from "./types";

interface Context {
  state: State;
  scope?: Scope;
  evaluation?: Evaluation;
  links: Links;
  claims: ClaimIndex;
  notBefore: number;
}

type Verdict = Partial<ComparedResource["result"]>;

const NEVER_APPLIED: Verdict = { status: "missing", reason: REASONS.neverApplied };
const IMPORTED: Verdict = { status: "adopted", reason: REASONS.imported };

/** The resources that the code declares and the state lacks. `planned` are those that a plan names. */
export async function judgeUnapplied(planned: ReadResult["unapplied"], context: Context): Promise<ComparedResource[]> {
  const { evaluation, state, scope } = context;
  const imports = evaluation?.imports.length ? pendingImports(evaluation, state) : [];
  const importOf = (address: string): Verdict => {
    const { id, account, region } = imports.find((one) => one.address === address) ?? {};
    return id
      ? {
          importAs: { id },
          account,
          region: accountRegionOf(parseAddress(address).type, {}).region === "" ? undefined : region,
        }
      : {};
  };
  const describe = ({ address, type }: { address: string; type: string }, verdict: Verdict): ComparedResource => {
    const declared = evaluation?.resources.get(address);
    const module = moduleAddress(parseAddress(address).module) || undefined;
    const result = {
      address,
      type,
      module,
      status: "missing" as const,
      ...verdict,
      ...(verdict === IMPORTED && importOf(address)),
    };
    return { result, differences: [], ignored: [], declared, block: declared?.block };
  };
  const isWanted = ({ address }: { address: string }): boolean => inScope(scope, address);
  if (planned) return planned.filter(isWanted).map((one) => describe(one, one.isImported ? IMPORTED : NEVER_APPLIED));
  if (!evaluation) return [];
  const judged = notInState(evaluation, state)
    .filter(isWanted)
    .map(async (declared) => {
      const isImported = evaluation.imports.some(({ to }) => to === declared.address);
      return describe(declared, isImported ? IMPORTED : await lookInCloud(declared, context));
    });
  return Promise.all(judged);
}

function notInState(evaluation: Evaluation, state: State): DeclaredResource[] {
  const applied = new Set<string>();
  for (const { mode, address } of state.instances.values()) {
    if (mode !== "managed") continue;
    const presence = evaluation.find(address);
    applied.add(address).add(presence.status === "declared" ? presence.resource.address : address);
  }
  return [...evaluation.resources.values()].filter(({ address }) => !applied.has(address));
}

/** Where the code names it, it may exist all the same: made by hand, or excised from the state. */
async function lookInCloud(declared: DeclaredResource, { links, claims, notBefore }: Context): Promise<Verdict> {
  const kind = kindOf(declared.type);
  if (!kind) return NEVER_APPLIED;
  const attributes = declaredAttributes(declared, declared.keys([]).keys);
  const own = accountRegionOf(declared.type, attributes);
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
