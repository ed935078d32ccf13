import { checkStateSize } from "../terraform/state-error";

/** Stops reading as soon as the stream is larger than a state may be. */
export async function readBounded(stream: AsyncIterable<Uint8Array | string>, label: string): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    checkStateSize((size += chunk.length), label);
    chunks.push(typeof chunk === "string" ? Buffer.from(chunk) : chunk);
  }
  return Buffer.concat(chunks);
}
