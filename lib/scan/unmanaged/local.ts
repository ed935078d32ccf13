import { CLOUDS, cloudModule, type CloudSession } from "../../clouds";
import { assembleReport } from "../../report/assemble";
import type { Report, ReportDiagnostic } from "../../report/types";
import { isAboveAccounts } from "../../stack/connect";
import { Links } from "../../stack/connections";
import { evaluateCode } from "../../stack/evaluate";
import type { LocalStack } from "../../stack/local/open";
import { ownershipOf } from "../../stack/ownership";
import { importOf, pendingImports } from "../../stack/pending-imports";
import { cloudOfProvider } from "../../stack/provider-access";
import { providerRequest } from "../../stack/provider-requests";
import { providerUses } from "../../stack/provider-uses";
import type { ProviderUse } from "../../stack/types";
import { scanInventory } from "./inventory";
import type { ListingProviders } from "./lister";

/** For a stack that names no provider yet. */
const DEFAULT_USE: ProviderUse = { key: CLOUDS[0], cloud: CLOUDS[0], resources: 0 };

/** Adds what the stack's accounts hold, in the regions that it uses, that no state in its backend manages. */
export async function withUnmanaged(report: Report, stack: LocalStack, isQuick = false): Promise<Report> {
  const [code, snapshot] = [await stack.code("deployed"), await stack.snapshot()];
  const evaluation = await evaluateCode(code, snapshot.state);
  const named = providerUses(snapshot.state, evaluation);
  const uses = named.length > 0 ? named : [DEFAULT_USE];
  const regions = new Map<CloudSession, Set<string>>();
  const refusals: ReportDiagnostic[] = [];
  const links = new Links(uses, stack.connect("read"));
  for (const { key, cloud } of uses.filter((use) => !cloudModule(use.cloud).whyUnlisted && !isAboveAccounts(use))) {
    const link = await links.open(key, cloud, {});
    if ("reason" in link) {
      refusals.push({
        severity: "error",
        incomplete: true,
        message: `The unmanaged resources of ${key} were not listed. ${link.reason}`,
      });
      continue;
    }
    const seen = report.resources.filter(({ account }) => account === link.account).map(({ region }) => region);
    const all = [...(regions.get(link.session) ?? []), link.region, ...seen];
    regions.set(link.session, new Set(all.filter((region) => region !== undefined)));
  }

  const { owned, unreadStates } = await stack.otherStates();
  const imports = pendingImports(evaluation, snapshot.state);
  const shared = {
    name: report.stackName,
    owned: [...owned, ...ownershipOf(snapshot.state)],
    unreadStates,
    locations: [stack.source.location],
    notBefore: Date.now(),
  };
  const found = await Promise.all(
    [...regions].map(async ([session, used]) => {
      const providers = isQuick ? undefined : await listingProviders(stack, session);
      return scanInventory({ ...shared, session, regions: [...used], providers });
    }),
  );
  // Two providers may reach one account by different roles.
  const unmanaged = new Map(found.flatMap(({ resources }) => resources).map((resource) => [resource.crn, resource]));
  // What this stack imports is in its report already, as adopted.
  const resources = [...report.resources, ...[...unmanaged.values()].filter((one) => !importOf(one, imports))];
  const diagnostics = [...report.diagnostics, ...refusals, ...found.flatMap((part) => part.diagnostics)];
  const searches = found.flatMap((part) => part.searches ?? []);
  return assembleReport({ ...report, resources, diagnostics, listsUnmanaged: true, searches });
}

/** The stack's own version lists, since it is at hand and is the one that would import. */
async function listingProviders(stack: LocalStack, session: CloudSession): Promise<ListingProviders> {
  const { listing } = cloudModule(session.cloud);
  if (!listing) return { hosting: await stack.providers() };
  const [code, { state }, hosting] = await Promise.all([stack.code("deployed"), stack.snapshot(), stack.providers()]);
  const sources = [...state.instances.values()].map(({ provider }) => provider.source);
  const source = sources.find((one) => cloudOfProvider(one) === session.cloud) ?? listing.source;
  return { hosting, request: providerRequest(source, code?.configuration, state) };
}
