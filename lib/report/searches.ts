/** Reads a report's account of where it looked for unmanaged resources. */
import { isTypeAmong } from "./scope";
import type { NotSearched, ResourceResult, Search } from "./types";

export const NOT_SEARCHED_LABELS: Record<NotSearched["cause"], string> = {
  denied: "Denied",
  failed: "Failed",
  "no-provider": "No provider here",
  quick: "Quick search",
  "not-listable": "Not listable",
};

/** Whether a search would have found this resource, were it still unmanaged. */
export function wasSearched(searches: Search[], { account, region, type, arn, importAs }: ResourceResult): boolean {
  const isHere = (regions?: string[]): boolean => !regions || (region ? regions.includes(region) : regions.length > 0);
  return searches.some((search) => {
    const gaps = search.notSearched.filter(({ cause, regions }) => cause !== "not-listable" && isHere(regions));
    const isMissed = (name: string): boolean => gaps.some(({ types }) => types.includes(name));
    if (search.account !== account || isMissed(type)) return false;
    if (search.index && isTypeAmong(search.index.types, type)) return true;
    // An account with no regions is still searched for global types.
    if (region && !isHere(search.regions)) return false;
    // Only some regions' tagging APIs hold global resources.
    if (arn) return region ? search.taggedIn.includes(region) : search.taggedIn.length === search.regions.length;
    // One that the provider listed has an identity. The provider may have run in other regions only.
    return search.types.includes(type) && !(importAs?.identity && isMissed("*"));
  });
}

export function typesText({ types }: NotSearched): string {
  return types.map((type) => (type === "*" ? "every other type" : type)).join(", ");
}

export function searchedText({ account, regions, types, taggedIn, index }: Search): string {
  const where = regions.length > 0 ? ` in ${regions.join(", ")}` : "";
  const tagged = taggedIn.length > 0 ? ", and other types by their tags" : "";
  const counted = `${types.length} ${types.length === 1 ? "type" : "types"}`;
  if (!index) return `Searched ${account}${where} for ${counted}${tagged}.`;
  const indexed = index.types.some((type) => type.endsWith("*")) ? "" : ` for ${index.types.length} types`;
  const more = types.length > 0 ? `, and${where} directly for ${counted}` : "";
  return `Searched ${account} through ${index.name}${indexed}${more}.`;
}
