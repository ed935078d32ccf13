import type { Decimal } from "decimal.js";
import { Exact, isRounded } from "../../syntax/number";
import { asInteger, asNumber, asSequence, asText } from "../values/convert";
import { number, sequence, Undecidable, type Value } from "../values/value";
import { computes, fail, ONE_OR_MORE, type FunctionTable } from "./define";

const MAX_RANGE = 1024;

export const numberFunctions: FunctionTable = {
  abs: computes(1, ([value]) => asNumber(value).abs()),
  ceil: computes(1, ([value]) => clearOfWhole(value).ceil()),
  floor: computes(1, ([value]) => clearOfWhole(value).floor()),
  signum: computes(1, ([value]) => Math.sign(asInteger(value))),
  max: computes(ONE_OR_MORE, (args) => args.map(asNumber).reduce((a, b) => (a.gt(b) ? a : b))),
  min: computes(ONE_OR_MORE, (args) => args.map(asNumber).reduce((a, b) => (a.lt(b) ? a : b))),
  // Terraform computes these two in doubles.
  log: computes(2, ([value, base]) => Math.log(asNumber(value).toNumber()) / Math.log(asNumber(base).toNumber())),
  pow: computes(2, ([value, power]) => asNumber(value).toNumber() ** asNumber(power).toNumber()),
  sum: computes(1, ([list]) => {
    const terms = asSequence(list).items.map(asNumber);
    return terms.length > 0 ? terms.reduce((a, b) => a.plus(b)) : fail("the list is empty");
  }),
  parseint: computes(2, ([value, radix]) => {
    const base = asInteger(radix);
    const [, sign, digits] = (value.kind === "string" && /^([+-]?)([\da-z]+)$/i.exec(asText(value))) || [];
    if (!digits || base < 2 || base > 62) fail("a string of digits and a base from 2 to 62 are required");
    const total = [...digits].reduce((sum, character) => {
      const digit = parseInt(character, 36) + (base > 36 && /[A-Z]/.test(character) ? 26 : 0);
      return digit < base ? sum.times(base).plus(digit) : fail("a digit is too large for the base");
    }, new Exact(0));
    return sign === "-" ? total.neg() : total;
  }),
  range: computes([1, 3], (args) => {
    const bounds = args.map(asNumber);
    const [start, end] = bounds.length === 1 ? [new Exact(0), bounds[0]!] : [bounds[0]!, bounds[1]!];
    const step = bounds[2] ?? new Exact(end.lt(start) ? -1 : 1);
    if (step.isZero() || end.minus(start).times(step).lt(0)) fail("the step does not lead to the end");
    if (!step.times(1024).isInteger()) throw new Undecidable("it depends on how Terraform rounds");
    const items: Value[] = [];
    for (let at = start; step.isNegative() ? at.gt(end) : at.lt(end); at = at.plus(step)) {
      if (items.push(number(at)) > MAX_RANGE) fail(`more than ${MAX_RANGE} values are generated`);
    }
    return sequence("list", items);
  }),
};

/** `1 / 3 * 3` may fall on either side of 1. */
function clearOfWhole(value: Value): Decimal {
  const exact = asNumber(value);
  if (isRounded(exact) && exact.minus(exact.round()).abs().lt("1e-100")) {
    throw new Undecidable("it depends on how Terraform rounds");
  }
  return exact;
}
