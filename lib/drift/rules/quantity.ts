import type { Json } from "../../base/json";

const UNITS: Record<string, number> = {
  "": 1,
  m: 1e-3,
  k: 1e3,
  K: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
  Ti: 2 ** 40,
  s: 1,
};

/** Kubernetes-style quantities, and seconds: `1000m`, `1Gi`, `60s`, `"4096"`. */
export function parseQuantity(value: Json | undefined): number | undefined {
  if (typeof value === "number") return value;
  const match =
    typeof value === "string" ? /^(-?(?:\d+(?:\.\d*)?|\.\d+))\s*([KMGT]i|[mkKMGTs])?$/.exec(value.trim()) : null;
  return match ? Number(match[1]) * UNITS[match[2] ?? ""]! : undefined;
}

export function sameQuantity(expected: Json | undefined, actual: Json | undefined): boolean {
  const [left, right] = [parseQuantity(expected), parseQuantity(actual)];
  return left !== undefined && right !== undefined && Math.abs(left - right) <= Math.abs(left) * 1e-12;
}
