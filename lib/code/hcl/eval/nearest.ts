/** Ends a trail at the line that the team would change: in a module's caller sooner than in the module. */
import type { Json } from "../../../base/json";
import type { StepKind } from "../../../report/types";
import type { Step, Trail } from "../types";
import { hopsOf, MAX_ORIGINS, originOf, suppliesOf, trailOf, type Supply } from "./trace";
import { elementOf, omissionOf, sourceOf, type Hop, type Provenance } from "./values/provenance";
import { isMapping, isSequence, toJson, type Value } from "./values/value";

/** How far each hop leads out of a module. A call that only leaves a default counts less than an argument. */
const OUTWARDS: Partial<Record<StepKind, number>> = {
  "module-input": 1,
  "terragrunt-input": 1,
  "module-call": 0.5,
  "module-output": -1,
};

/** `value` is the one at the path when `isPresent`, and else the last one on the way there. */
export function nearestTrail(first: Step, value: Value, isPresent: boolean, caller?: Hop): Trail {
  const ends = withCondition(value, endsOf(value, isPresent)).sort((a, b) => reach(b.hops) - reach(a.hops));
  const isUnset = !isPresent || value.kind === "null";
  if (isUnset && caller && !reachesCaller(ends)) ends.unshift({ hops: [caller], node: caller.node, verbatim: false });

  const isScalar = isPresent && !("contents" in value) && value.kind !== "null";
  const all = (isScalar ? ends : ends.slice(0, 1)).filter(
    ({ node }, at) => ends.findIndex((other) => other.node === node) === at,
  );
  const origins = all.map(originOf);
  const hops = ends[0]?.hops ?? [];
  // The attribute or block that holds the value says no more than the source does.
  const isInSource = ({ node }: Supply) =>
    !node || (node.file.path === first.range?.file && node.start === first.range.start);
  const isBare = all.every(isInSource) && !reachesCaller(ends);
  const trail = trailOf(first, hops, isBare || !all[0]?.node ? undefined : origins[0]);
  return { source: trail[0]!.range!, origins: isBare ? [] : origins.filter(({ range }) => range), trail };
}

/** Where a module chooses between literals of its own, the caller's line is the one that makes the choice. */
function withCondition({ from }: Value, ends: Supply[]): Supply[] {
  const source = sourceOf(from);
  if (source.type !== "literal" || !source.chosenBy || reachesCaller(ends)) return ends;
  const choosing = suppliesOf(source.chosenBy, MAX_ORIGINS)
    .map(({ hops, node }) => owned({ hops: [...hopsOf(from), ...hops], node, verbatim: false }))
    .filter(({ hops }) => reach(hops) > 0);
  return choosing.length > 0 ? choosing : ends;
}

function endsOf(value: Value, isPresent: boolean): Supply[] {
  const homes = homesOf((isMapping(value) && value.madeFor) || value.from).map(owned);
  const isBody = isMapping(value) && value.isBody;
  if (isBody && !value.madeFor) return [];
  if (!isPresent || "contents" in value || value.kind === "null") return homes;
  if (omissionOf(value.from) && reachesCaller(homes)) return homes;
  const supplies = suppliesOf(value, MAX_ORIGINS);
  return (supplies.length > 0 ? supplies : [{ hops: hopsOf(value.from), verbatim: false }]).map(owned);
}

/** Where a collection is written. For an attribute that was left out, that is the object which lacks it. */
function homesOf(from: Provenance, before: Hop[] = [], seen = new Set<Provenance>()): Supply[] {
  if (seen.has(from) || seen.size > MAX_ORIGINS) return [];
  seen.add(from);
  const hops = [...new Set([...before, ...hopsOf(from)])];
  const omission = omissionOf(from);
  const source = omission ?? sourceOf(from);
  if (source.type === "omitted") return homesOf(source.parent, hops, seen);
  if (source.type === "literal") return [{ hops, node: source.node, verbatim: false }];
  const inputs = source.type === "derived" ? (source.over ?? source.inputs) : [];
  const homes = inputs
    .filter((input) => "contents" in input || input.kind === "null")
    .flatMap((input) => homesOf(input.from, hops, seen));
  return homes.length > 0 ? homes : [{ hops, verbatim: false }];
}

/** Cuts a supply short at the call that leaves it to a default, or where it leaves the team's code. */
function owned(supply: Supply): Supply {
  const { hops, node } = supply;
  const isCall = (hop: Hop) => hop.kind === "module-call" && !hop.node?.file.outside;
  const at = hops.findIndex((hop) => isCall(hop) || (hop.leftOutBy && isCall(hop.leftOutBy)));
  if (at >= 0) {
    const { leftOutBy } = hops[at]!;
    const kept = [...hops.slice(0, at + 1), ...(leftOutBy ? [leftOutBy] : [])];
    return { hops: kept, node: kept.at(-1)!.node, verbatim: false };
  }
  if (node && !node.file.outside) return supply;
  const reaches = hops.map((hop, index) => (hop.node?.file.outside ? -Infinity : reach(hops.slice(0, index + 1))));
  const kept = hops.slice(0, reaches.lastIndexOf(Math.max(0, ...reaches)) + 1);
  const isGivenOutside = kept.at(-1)?.kind === "stack-variable";
  return { hops: kept, node: reach(kept) > 0 && !isGivenOutside ? kept.at(-1)!.node : undefined, verbatim: false };
}

function reach(hops: Hop[]): number {
  return hops.reduce((sum, { kind, node }) => sum + (node?.file.outside ? 0 : (OUTWARDS[kind] ?? 0)), 0);
}

function reachesCaller(ends: Supply[]): boolean {
  return ends.some(({ hops }) => reach(hops) > 0);
}

/** The argument of `jsonencode`, for its text. Any other value is itself. */
export function encodedIn(value: Value): Value {
  const source = sourceOf(value.from);
  const [input, more] = source.type === "derived" && !source.document ? source.inputs : [];
  const isEncoded = value.kind === "string" && /^[[{]/.test(value.value) && input && !more && "contents" in input;
  return isEncoded ? elementOf(value, input) : value;
}

export function asWritten(given: Value): Json {
  const value = encodedIn(given);
  if (isSequence(value)) return value.items.map(asWritten);
  if (isMapping(value)) return Object.fromEntries([...value.entries].map(([key, entry]) => [key, asWritten(entry)]));
  return value.kind === "unknown" ? null : toJson(value);
}
