import { Decimal } from "decimal.js";
import { isRounded } from "../../syntax/number";
import { asBool, asNumber, asText } from "../values/convert";
import { checkLength, isSequence, Undecidable, type Value } from "../values/value";
import { computes, fail, ONE_OR_MORE, type FunctionTable } from "./define";
import { encodeJson, quoteJson } from "./json";
import { graphemes } from "./strings";

const VERB = /%(?:%|([-+# 0]*)(\d*)(?:\.(\d*))?(?:\[([1-9]\d*)\])?(.?))/gs;
const RADIX: Record<string, number> = { b: 2, o: 8, d: 10, x: 16, X: 16 };

function format(template: string, args: Value[]): string {
  let [next, highest, length] = [0, 0, 0];
  const result = template.replace(
    VERB,
    (whole, flags: string, width: string, digits?: string, position?: string, verb = "") => {
      if (whole === "%%") return "%";
      const value = args[(next = position ? Number(position) : next + 1) - 1] ?? fail("there are too few arguments");
      highest = Math.max(highest, next);
      const precision = digits === undefined ? undefined : Number(digits);
      checkLength(length + Number(width) + (precision ?? 0));
      const part = formatOne(value, verb, flags, Number(width), precision);
      length += part.length;
      return part;
    },
  );
  return highest < args.length ? fail("there are too many arguments") : result;
}

function formatOne(value: Value, verb: string, flags: string, width: number, precision?: number): string {
  const pad = (text: string, filler = flags.includes("0") ? "0" : " ") => {
    const padding = filler.repeat(Math.max(0, width - graphemes(text).length));
    return flags.includes("-") ? text + padding : padding + text;
  };
  if (verb === "v") {
    if (flags.includes("#") || (value.kind !== "string" && value.kind !== "number")) return pad(encodeJson(value));
    return pad(value.kind === "number" ? signOf(value.value, "") + shortest(value.value.abs()) : value.value);
  }
  if (verb === "t") return String(asBool(value));
  if (verb === "s" || verb === "q") {
    const text = precision ? graphemes(asText(value)).slice(0, precision).join("") : asText(value);
    return pad(verb === "q" ? quoteJson(text) : text);
  }
  if (!/^[bodxXeEfgG]$/.test(verb)) fail("a verb is not supported");
  if (flags.includes("#")) throw new Undecidable("Suture does not evaluate format()'s # flag on numbers");
  const exact = asNumber(value);
  const sign = signOf(exact, flags);
  const digits = digitsOf(exact.abs(), verb.toLowerCase(), precision);
  const zeros = flags.includes("0") && !flags.includes("-") && !(verb in RADIX && precision !== undefined);
  const text = sign + (zeros ? digits.padStart(width - sign.length, "0") : digits);
  return pad(/[XEG]/.test(verb) ? text.toUpperCase() : text, " ");
}

function signOf(value: Decimal, flags: string): string {
  if (value.isZero() && value.isNegative()) throw new Undecidable("it depends on the sign of a zero");
  return value.lt(0) ? "-" : flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";
}

function digitsOf(value: Decimal, verb: string, precision?: number): string {
  const radix = RADIX[verb];
  if (radix) {
    if (!value.isInteger()) fail("a whole number is required");
    return BigInt(value.toFixed())
      .toString(radix)
      .padStart(precision ?? 0, "0");
  }
  if (verb === "g") {
    if (precision === undefined) return shortest(value);
    throw new Undecidable("Suture does not evaluate format()'s %g with a precision");
  }
  const print = (rounding: Decimal.Rounding) =>
    verb === "f" ? value.toFixed(precision ?? 6, rounding) : widen(value.toExponential(precision ?? 6, rounding));
  // A tie in decimal is a tie for Terraform only if the number is exact in binary.
  const isTie = print(Decimal.ROUND_HALF_UP) !== print(Decimal.ROUND_HALF_DOWN);
  if (isTie && !value.times(2 ** 40).isInteger()) throw new Undecidable("it depends on how Terraform rounds");
  return print(Decimal.ROUND_HALF_EVEN);
}

/** Go's `%g`. */
function shortest(value: Decimal): string {
  if (isRounded(value)) throw new Undecidable("it depends on how Terraform rounds");
  return value.e < -4 || value.e >= 6 ? widen(value.toExponential()) : value.toFixed();
}

function widen(exponential: string): string {
  return exponential.replace(/e([+-])(\d)$/, "e$10$2");
}

export const formatFunctions: FunctionTable = {
  format: computes(ONE_OR_MORE, ([template, ...args]) => format(asText(template), args)),
  formatlist: computes(ONE_OR_MORE, ([template, ...args]) => {
    const [length = 1, other] = new Set(args.filter(isSequence).map(({ items }) => items.length));
    if (other !== undefined) fail("the lists differ in length");
    const row = (index: number) => args.map((value) => (isSequence(value) ? value.items[index]! : value));
    return Array.from({ length }, (_, index) => format(asText(template), row(index)));
  }),
};
