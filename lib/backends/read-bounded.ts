import { checkStateSize } from "../terraform/state-error";

/** Closes the stream as soon as it is, or is `announced` to be, larger than a state may be. */
export async function readBounded(
  stream: AsyncIterable<Uint8Array | string>,
  label: string,
  announced = 0,
): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    checkStateSize(Math.max((size += chunk.length), announced), label);
    chunks.push(typeof chunk === "string" ? Buffer.from(chunk) : chunk);
  }
  return Buffer.concat(chunks);
}
