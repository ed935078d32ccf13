import type { InputOf, OutputOf, Result } from "@/lib/server/dispatch";
import type { ConnectionTest } from "@/lib/server/http/connection-tests";
import { unwrap } from "../data/use-action";

/** Aborting `signal` also stops the server's own requests. */
export function testConnection<Name extends ConnectionTest>(
  name: Name,
  input: InputOf<Name>,
  signal: AbortSignal,
): Promise<OutputOf<Name>> {
  const headers = { "content-type": "application/json" };
  const reply = fetch(`/api/test/${name}`, { method: "POST", headers, body: JSON.stringify(input), signal });
  return unwrap(reply.then((response) => response.json() as Promise<Result<OutputOf<Name>>>));
}
