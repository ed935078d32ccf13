import { Decimal } from "decimal.js";

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?$/;

/** A double where one holds the number, and otherwise its digits. Undefined for text that is no number. */
export function exactNumber(text: string): number | string | undefined {
  if (!NUMBER.test(text)) return undefined;
  const number = new Decimal(text);
  // Adding zero turns -0 into 0.
  return number.eq(Number(text)) ? Number(text) + 0 : number.toFixed();
}

/** As Terraform prints a number: never with an exponent. */
export function digitsOf(number: number | string): string {
  return new Decimal(number).toFixed();
}
