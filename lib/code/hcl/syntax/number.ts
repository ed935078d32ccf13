import { Decimal } from "decimal.js";

/** Terraform's numbers have 512 bits, which is about 154 digits. Its `%` truncates. */
export const Exact = Decimal.clone({ precision: 160, modulo: Decimal.ROUND_DOWN, maxE: 9999, minE: -9999 });

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$/;

export function parseNumber(text: string): Decimal | undefined {
  const number = NUMBER.test(text) ? new Exact(text) : undefined;
  return number?.isFinite() ? number : undefined;
}

/** True of 1/3. Terraform rounds in binary, so its last digits are not ours. */
export function isRounded(number: Decimal): boolean {
  return number.precision() > 150;
}

export function numberToJson(number: Decimal): number | string {
  const double = number.toNumber();
  return Number.isSafeInteger(double) || number.eq(double) || !number.isInteger() ? double : number.toFixed();
}
