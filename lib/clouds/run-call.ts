import { type Json, isObject, type JsonObject } from "../base/json";
import { UserError } from "../base/user-error";
import { at } from "../drift/attributes";
import type { Driver } from "./driver";
import type { CloudCall } from "./revert";
import { CloudError, type Transport } from "./transport";

/** The first reads after a write may still show what was there before. */
const LAGGING_READS = 5;

export async function runCall(
  driver: Driver,
  transport: Transport,
  call: CloudCall,
  region: string,
  secrets: Record<string, Json>,
): Promise<void> {
  let holdsSecret = false;
  const fill = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(fill);
    if (!isObject(value)) return value;
    if (typeof value.$secret !== "string") {
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fill(item)]));
    }
    const secret = secrets[value.$secret];
    if (secret === undefined)
      throw new UserError(`The value of ${value.$secret} is not at hand. Plan the revert again.`);
    holdsSecret = true;
    return secret;
  };
  const filled = { ...call, input: fill(call.input) as JsonObject };
  const { until } = call;
  try {
    if (!until) return void (await driver.send(filled, region));
    let sightings = 0;
    await transport.poll(call.summary, until.timeoutSeconds, async () => {
      const value = at((await driver.send(filled, region)) as Json, until.path) ?? null;
      const hopeless = driver.whyHopeless?.(call, value);
      if (hopeless && ++sightings > LAGGING_READS) throw new UserError(hopeless, "unavailable");
      return until.oneOf.includes(value) || undefined;
    });
  } catch (error) {
    if (!(error instanceof CloudError)) throw error;
    if (call.tolerate?.includes(error.reply.code ?? "")) return;
    // A validation error may quote the value that it rejects.
    if (holdsSecret && error.failure === "error") {
      throw new CloudError(`The cloud refused ${call.action} (${error.reply.code ?? error.reply.status}).`, "error", {
        cause: error,
      });
    }
    throw error;
  }
}
