/** Keeps an `in` list or a bulk insert under both databases' limits on parameters. */
export function* chunks<T>(items: T[], size = 500): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}
