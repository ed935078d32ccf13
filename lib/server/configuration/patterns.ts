/** Placeholders, as in `variables/{env}/{stack}.tfvars`, let one entry stand for many stacks. */

export type Bindings = Record<string, string>;

// Doubled braces are literal ones.
const PLACEHOLDER = /\{\{|\}\}|\{([A-Za-z_]\w*)\}/g;

export function placeholdersIn(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].flatMap(([, name]) => name ?? []);
}

export function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === "string") return change(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change)) as T;
  if (!value || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)])) as T;
}

export function fill(text: string, valueOf: (name: string) => string): string {
  return text.replace(PLACEHOLDER, (whole, name?: string) => (name ? valueOf(name) : whole[0]!));
}

export function escapeBraces(text: string): string {
  return text.replace(/[{}]/g, "$&$&");
}

/** Every way to bind the pattern's open placeholders so that it spells one of `paths`. Each stays within a name. */
export function matchPaths(pattern: string, bound: Bindings, paths: string[]): Bindings[] {
  const escape = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  const opened = new Set<string>();
  const source = pattern.replace(/^\.?\/|\/$/g, "").replace(/\{([A-Za-z_]\w*)\}|[^{]+|\{/g, (text, name?: string) => {
    if (!name || Object.hasOwn(bound, name)) return escape(name ? bound[name]! : text);
    return opened.size < opened.add(name).size ? `(?<${name}>[^/]+)` : `\\k<${name}>`;
  });
  const expression = new RegExp(`^${source}$`);
  return paths.flatMap((path) => {
    const match = expression.exec(path);
    return match ? [{ ...bound, ...match.groups }] : [];
  });
}
