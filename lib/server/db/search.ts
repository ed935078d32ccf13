/**
 * Text for a `search` column, or to look for in one. Lower case, because the two databases fold case differently,
 * and with LIKE's special characters swapped for look-alikes, because Prisma does not escape them.
 */
export function searchText(...parts: (string | null | undefined)[]): string {
  return parts
    .filter(Boolean)
    .join(" ")
    .toLowerCase()
    .replaceAll("%", "％")
    .replaceAll("_", "＿")
    .replaceAll("\\", "＼");
}

export function matchingAll(text: string | undefined): { search: { contains: string } }[] {
  return (text ?? "")
    .split(/\s+/)
    .filter(Boolean)
    .slice(0, 8)
    .map((word) => ({ search: { contains: searchText(word) } }));
}
