/** The part of a search that goes beyond the kinds. */
import { cloudModule, type CloudSession, type Failure } from "../../clouds";
import type { Candidate } from "./candidate";
import { Lister, type ListingProviders } from "./lister";
import { RegionSearch, type RegionRequest } from "./region-search";
import type { SearchLog } from "./search-log";

export interface FullSearch extends Pick<RegionRequest, "account" | "managed" | "swept" | "wants" | "log"> {
  session: CloudSession;
  regions: string[];
  providers: ListingProviders;
  notBefore: number;
}

const ONLY_TAGGED = "The provider cannot list them, and the tagging API sees only those that have a tag.";

export function logFailure(log: SearchLog, type: string, region: string, { failure, reason }: Failure): void {
  log.miss(type, region, failure === "denied" ? "denied" : "failed", reason);
}

/** One region at a time, since each needs a provider process of its own. */
export async function searchFully(search: FullSearch): Promise<Candidate[]> {
  const { session, regions, providers, notBefore, log } = search;
  const rules = cloudModule(session.cloud).listing!;
  const found: Candidate[][] = [];
  let withGlobal = true;
  for (const region of regions) {
    const survey = await session.survey(region, { notBefore });
    if ("failure" in survey) {
      logFailure(log, "*", region, survey);
      continue;
    }
    if (Array.isArray(survey.tagged)) log.taggedIn.add(region);
    else logFailure(log, "*", region, survey.tagged);

    const opened = await Lister.open(providers, session, region);
    const lister = opened instanceof Lister ? opened : undefined;
    if (!(opened instanceof Lister)) {
      log.miss("*", region, "no-provider", `Only those that have a tag were found. ${opened.reason}`);
    } else if (Object.keys(opened.listable).length === 0) {
      const reason = `Version ${opened.version} of the provider cannot list resources, so only those that have a tag were found.`;
      log.miss("*", region, "no-provider", reason);
    } else {
      log.miss("*", "", "not-listable", ONLY_TAGGED);
    }
    const swept = search.swept.filter((one) => one.region === region || (withGlobal && !one.region));
    try {
      found.push(await new RegionSearch({ ...search, rules, region, withGlobal, swept, survey, lister }).run());
    } finally {
      lister?.provider.release();
    }
    withGlobal &&= !lister;
  }
  return found.flat();
}
