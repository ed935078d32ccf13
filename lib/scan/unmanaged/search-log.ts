import { NOT_SEARCHED_CAUSES, type NotSearched, type Search } from "../../report/types";

type Cause = NotSearched["cause"];

/** Keeps what one account's search covered, and what it did not. */
export class SearchLog {
  readonly types = new Set<string>();
  readonly taggedIn = new Set<string>();
  index?: Search["index"];
  private readonly gaps = new Map<string, { cause: Cause; reason: string; type: string; regions: Set<string> }>();

  /** `region` is "" when it holds for all. A type keeps its first reason of each cause, since most name a region. */
  miss(type: string, region: string, cause: Cause, reason: string): void {
    const key = `${type} ${cause} ${type === "*" ? reason : ""}`;
    if (!this.gaps.has(key)) this.gaps.set(key, { cause, reason, type, regions: new Set() });
    this.gaps.get(key)!.regions.add(region);
  }

  /** Wherever the parents were not listed, neither were these. */
  dependsOn(type: string, parent: string): void {
    for (const { cause, reason, type: missed, regions } of [...this.gaps.values()]) {
      if (missed === parent && cause !== "not-listable")
        for (const region of regions) this.miss(type, region, cause, reason);
    }
  }

  /** Types that share a reason and regions share an entry. */
  summary(account: string, regions: string[], isWanted: (type: string) => boolean): Search {
    const entries = new Map<string, NotSearched>();
    const missedEverywhere = new Set<string>();
    const gaps = [...this.gaps.values()].filter(({ type }) => type === "*" || isWanted(type));
    for (const { cause, reason, type, regions: where } of gaps.sort((a, b) => a.type.localeCompare(b.type, "en"))) {
      const some = where.has("") || regions.every((region) => where.has(region)) ? undefined : [...where].sort();
      if (!some && cause !== "not-listable") missedEverywhere.add(type);
      const key = JSON.stringify([cause, reason, some]);
      if (!entries.has(key)) entries.set(key, { cause, reason, ...(some && { regions: some }), types: [] });
      entries.get(key)!.types.push(type);
    }
    const rank = ({ cause }: NotSearched): number => NOT_SEARCHED_CAUSES.indexOf(cause);
    return {
      account,
      regions,
      types: [...this.types].filter((type) => isWanted(type) && !missedEverywhere.has(type)).sort(),
      taggedIn: [...this.taggedIn].sort(),
      ...(this.index && { index: this.index }),
      notSearched: [...entries.values()].sort((left, right) => rank(left) - rank(right)),
    };
  }
}
