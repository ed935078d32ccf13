import type { ConnectionOptions } from "node:tls";
import { EnvHttpProxyAgent, type Dispatcher } from "undici";
import { proxySettings } from "./proxy-settings";
import { UserError } from "./user-error";

export interface Tls extends Pick<
  ConnectionOptions,
  "ca" | "cert" | "key" | "rejectUnauthorized" | "servername" | "allowPartialTrustChain"
> {
  /** Takes the place of the proxy variables. */
  proxy?: string;
}

const dispatchers = new Map<string, Dispatcher>();

/** The pool of connections that obeys `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. */
export function dispatcherFor({ proxy, ...tls }: Tls = {}): Dispatcher {
  const { httpProxy, httpsProxy, noProxy } = proxy
    ? { httpProxy: proxy, httpsProxy: proxy, noProxy: "" }
    : proxySettings();
  const options = {
    httpProxy: checked("HTTP_PROXY", httpProxy),
    httpsProxy: checked("HTTPS_PROXY", httpsProxy),
    noProxy,
    // Most proxies open a tunnel only to port 443, so plain HTTP is forwarded.
    proxyTunnel: false,
    connect: tls,
    // What `connect` is for a direct connection, this is inside a tunnel.
    requestTls: tls,
  };
  const key = JSON.stringify(options);
  if (!dispatchers.has(key)) dispatchers.set(key, new EnvHttpProxyAgent(options));
  return dispatchers.get(key)!;
}

/** Git and Terraform take a bare `host:port` too. The value is never quoted, because it may hold a password. */
function checked(name: string, value: string): string {
  const address = value === "" || value.includes("://") ? value : `http://${value}`;
  if (address === "" || (/^(https?|socks5):/i.test(address) && URL.canParse(address))) return address;
  throw new UserError(`${name} is not a proxy's address. Write it as http://proxy.example.com:3128.`);
}
