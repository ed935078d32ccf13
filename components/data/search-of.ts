export type UrlChanges = Record<string, string | string[] | undefined>;

export function searchOf(values: UrlChanges, base = ""): string {
  const search = new URLSearchParams(base);
  for (const [name, value] of Object.entries(values)) {
    search.delete(name);
    for (const item of [value ?? []].flat()) search.append(name, item);
  }
  return search.size > 0 ? `?${search}` : "";
}

export function offsetFromUrl(search: URLSearchParams): number {
  return Number(search.get("offset")) || 0;
}
