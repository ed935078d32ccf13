import type { Depth, Stack } from "../stack/types";
import type { DeepOptions } from "./plan/run-plan";
import { sweepReader } from "./sweep/reader";
import type { Reader } from "./types";

/** Loads only the reader that is asked for. A deep one has made its plan when this resolves. */
export async function readerFor(stack: Stack, depth: Depth, options: DeepOptions = {}): Promise<Reader> {
  if (depth === "quick") return sweepReader;
  if (depth === "deep") return (await import("./plan/run-plan")).deepReader(stack, options);
  const [{ providerReader }, hosting] = await Promise.all([import("./provider/reader"), stack.providers()]);
  return providerReader(hosting);
}
