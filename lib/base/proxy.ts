import type { ConnectionOptions } from "node:tls";
import { EnvHttpProxyAgent, type Dispatcher } from "undici";
import { UserError } from "./user-error";

export type Tls = Pick<ConnectionOptions, "ca" | "cert" | "key" | "rejectUnauthorized">;

/** This machine, and the addresses at which a cloud hands it its identity. No proxy can reach those for it. */
const NEVER_PROXIED = "localhost,127.0.0.1,[::1],169.254.169.254,169.254.170.2,metadata.google.internal";

const dispatchers = new Map<string, Dispatcher>();

/** The pool of connections that obeys `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. */
export function dispatcherFor(tls: Tls = {}): Dispatcher {
  const exempt = variable("NO_PROXY");
  const options = {
    httpProxy: proxyAddress("HTTP_PROXY"),
    httpsProxy: proxyAddress("HTTPS_PROXY"),
    noProxy: exempt === "*" ? exempt : `${exempt},${NEVER_PROXIED}`,
    // Most proxies open a tunnel only to port 443, so plain HTTP is forwarded.
    proxyTunnel: false,
    connect: tls,
  };
  const key = JSON.stringify(options);
  if (!dispatchers.has(key)) dispatchers.set(key, new EnvHttpProxyAgent(options));
  return dispatchers.get(key)!;
}

function variable(name: string): string {
  return (process.env[name.toLowerCase()] || process.env[name] || "").trim();
}

/** Git and Terraform take a bare `host:port` too. The value is never quoted, because it may hold a password. */
function proxyAddress(name: string): string {
  const value = variable(name);
  const address = value === "" || value.includes("://") ? value : `http://${value}`;
  if (address === "" || (/^(https?|socks5):/i.test(address) && URL.canParse(address))) return address;
  throw new UserError(`${name} is not a proxy's address. Write it as http://proxy.example.com:3128.`);
}
