import { existsSync, realpathSync } from "node:fs";
import type { Backend } from "../../backends/config";
import { describeLocation, type StateLocation } from "../../backends/location";
import { backendOf } from "../connections/stored";
import type { Stack } from "../db/client";
import { db } from "../runtime";
import { locationOf } from "./state-source";

/** The clouds' own endpoints, which reach the same objects as no endpoint does. */
const PUBLIC_ENDPOINT = /\.(amazonaws\.com|googleapis\.com|core\.windows\.net)$/;

/** The server that a backend talks to, where its locations do not name one. Empty for the cloud's own. */
export function serverOf({ config, secrets }: Backend): string {
  const address = config.type === "pg" ? secrets.connectionString : "endpoint" in config ? config.endpoint : undefined;
  const url = URL.parse(address ?? "");
  if (config.type === "pg") {
    // The other form is `host=db dbname=states`.
    const setting = (key: string): string | undefined => new RegExp(`\\b${key}=([^\\s&]+)`).exec(address ?? "")?.[1];
    return `${url?.hostname || setting("host")}:${url?.port || setting("port") || 5432}/${url?.pathname.slice(1) || setting("dbname")}`;
  }
  if (!url || PUBLIC_ENDPOINT.test(url.hostname)) return "";
  return url.host.replace(/^localhost\b/, "127.0.0.1") + url.pathname.replace(/\/+$/, "");
}

/** Equal for one state, whichever backend reaches it. */
export function stateIdentity(backend: Backend, location: StateLocation): string {
  if (location.type === "local") return existsSync(location.path) ? realpathSync(location.path) : location.path;
  return `${serverOf(backend)} ${describeLocation(location)}`;
}

/** The stacks that have a state, by its identity. */
export async function stacksByState(): Promise<Map<string, Stack>> {
  const backends = await db().backend.findMany({ include: { stacks: true } });
  return new Map(
    backends.flatMap((row) => {
      const backend = backendOf(row);
      return row.stacks.map((stack) => [stateIdentity(backend, locationOf(stack)), stack] as const);
    }),
  );
}
