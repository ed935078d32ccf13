/** Scans and reverts a folder in this process, through the engine's ordinary code. */
import { openSession, planRevert, type Account } from "../../../lib/clouds";
import { readerFor } from "../../../lib/readers/for-depth";
import { compare as compareStack } from "../../../lib/scan/compare";
import type { ComparedResource } from "../../../lib/scan/types";
import { openLocalStack } from "../../../lib/stack/local/open";
import { ambientProviderAccess } from "../../../lib/stack/provider-access";
import type { Depth } from "../../../lib/stack/types";
import { tempFolder } from "../../support";

/** `env` holds the user's variables, for the providers of a full scan. */
export async function compare(
  dir: string,
  account: Account,
  depth: Depth = "quick",
  env: Record<string, string> = {},
): Promise<ComparedResource[]> {
  const stack = await openLocalStack(dir, { inputsComplete: true });
  const session = openSession(account, { backoffMs: 10 });
  const region = "regions" in account.config ? account.config.regions[0] : undefined;
  try {
    const connect = async () => ({ session, region, chosen: true });
    const providers = async () => ({ ...(await stack.providers()), access: ambientProviderAccess(env) });
    const reader = await readerFor({ ...stack, providers }, depth);
    return (await compareStack({ ...stack, connect: () => connect, others: undefined }, reader)).resources;
  } finally {
    session.close();
    stack.close();
  }
}

/** What is wrong with each resource that the sweep can read: its drifted fields, or its status. */
export function findings(resources: ComparedResource[]): Record<string, string[]> {
  const entries = resources.map(({ result: { address, status, failed, reason, unread = {} }, differences }) => [
    address,
    [
      ...differences.map((difference) => difference.field),
      ...Object.entries(unread).map(([field, why]) => `${field} unread: ${why}`),
      ...(["in-sync", "drift"].includes(status) || (status === "unchecked" && !failed)
        ? []
        : [failed ? `${status}: ${reason}` : status]),
    ].sort(),
  ]);
  return Object.fromEntries(entries.filter(([, problems]) => problems!.length > 0));
}

/** Reverts every difference that is offered. Returns the plans, and the reason for each difference that was not. */
export async function revertAll(resources: ComparedResource[], account: Account) {
  const session = openSession(account, { access: "write", backoffMs: 10 });
  const refused: Record<string, string> = {};
  const failed: Record<string, string> = {};
  const plans: Record<string, any> = {};
  for (const { result, differences, read } of resources.filter((one) => one.differences.length > 0)) {
    const { kind, target } = read!;
    const { live }: any = await session.readFresh(kind, target);
    const plan = (some: typeof differences) =>
      planRevert(
        kind,
        target,
        live,
        some.map((one) => ({ ...one, value: one.declared })),
      );
    const offered = plan(differences).offered
      ? differences
      : differences.filter((difference) => {
          const alone = plan([difference]);
          if (!alone.offered) refused[`${result.address} ${difference.field}`] = alone.reason;
          return alone.offered;
        });
    const offer = plan(offered);
    if (!offer.offered) continue;
    plans[result.address!] = offer.plan;
    for (const call of [...offer.plan.steps, ...offer.plan.always]) {
      // Emulators answer at once, so a wait that does not end soon never will.
      const hurried = call.until ? { ...call, until: { ...call.until, timeoutSeconds: 3 } } : call;
      await session
        .run(hurried, offer.plan.region, offer.secrets)
        .catch((error) => (failed[`${result.address} ${call.action}`] = error.message));
    }
  }
  session.close();
  return { plans, refused, failed };
}

/** A folder with only a state, for types whose provider cannot run here. Keys are addresses. */
export function stateFolder(provider: string, resources: Record<string, object>, code = "") {
  const state = {
    ...{
      version: 4,
      terraform_version: "1.11.4",
      serial: 1,
      lineage: "00000000-0000-4000-8000-000000000000",
      outputs: {},
    },
    resources: Object.entries(resources).map(([address, attributes]) => {
      const [type, name] = address.split(".");
      return {
        mode: "managed",
        type,
        name,
        provider: `provider["registry.terraform.io/${provider}"]`,
        instances: [{ schema_version: 0, attributes }],
      };
    }),
  };
  // Without `code`, each block sets all that its state holds.
  const blocks = Object.entries(resources).map(([address, attributes]) => {
    const lines = Object.entries(attributes).map(([name, value]) => `  ${name} = ${JSON.stringify(value)}\n`);
    return `resource "${address.replace(".", '" "')}" {\n${lines.join("")}}`;
  });
  return tempFolder({ "terraform.tfstate": JSON.stringify(state), "main.tf": code || blocks.join("\n") });
}

/** The CRNs of what the account has and these resources do not account for. */
export async function unmanaged(account: Account, resources: ComparedResource[] = []) {
  const session = openSession(account, { backoffMs: 1 });
  const managed = new Set(resources.flatMap(({ result }) => result.crn ?? []));
  const { items, gaps } = await session.inventory({ managed }).finally(() => session.close());
  return { crns: items.map((item) => item.crn), gaps };
}
