import type { Cost } from "./measure";

export const HEADING = [
  "| Work | Suture | `terraform plan` | Ratio | `-parallelism=64` | Ratio | Target |",
  "|---|---|---|---|---|---|---|",
];

const UNITS = {
  seconds: (it: number) => `${it.toFixed(2)} s`,
  calls: String,
  megabytes: (it: number) => `${Math.round(it)} MB`,
};

const rowOf = (cells: string[], target: string, isMet: boolean) =>
  `| ${cells.join(" | ")} | ${target}${isMet ? "" : ": **missed**"} |`;

/** The costs are Suture's and the two plans'. A ratio is a plan's cost over Suture's, and `targets` are the least. */
export function besidePlans(work: string, key: keyof Cost, [ours, ...plans]: Cost[], targets: number[] = []) {
  const ratios = plans.map((plan) => plan[key] / ours![key]);
  const cells = plans.flatMap((plan, at) => [UNITS[key](plan[key]), `${ratios[at]!.toFixed(1)}x`]);
  const isMet = targets.every((least, at) => ratios[at]! >= least);
  return rowOf([work, UNITS[key](ours![key]), ...cells], targets.map((least) => `${least}x`).join(" and "), isMet);
}

/** For ten times the resources. */
export const growth = (work: string, key: keyof Cost, few: Cost, many: Cost) => atMost(12, work, key, few, many);

/** `many` may cost up to `limit` times as much as `few`. */
export function atMost(limit: number, work: string, key: keyof Cost, few: Cost, many: Cost) {
  const ratio = many[key] / few[key];
  const cells = [work, `${UNITS[key](many[key])}, ${ratio.toFixed(1)}x as much`, "", "", "", ""];
  return rowOf(cells, `at most ${limit}x`, ratio <= limit);
}

export function countAtMost(limit: number, work: string, count: number, unit: string) {
  return rowOf([work, `${count} ${unit}`, "", "", "", ""], `at most ${limit}`, count <= limit);
}
