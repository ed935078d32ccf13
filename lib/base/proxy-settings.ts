/** This machine, and the addresses at which a cloud hands it its identity. No proxy can reach those for it. */
const NEVER_PROXIED = "localhost,127.0.0.1,[::1],169.254.169.254,169.254.170.2,metadata.google.internal";

/** From the environment, where each variable may be in either case. An unset proxy is an empty text. */
export function proxySettings(): { httpProxy: string; httpsProxy: string; noProxy: string } {
  const exempt = variable("NO_PROXY");
  return {
    httpProxy: variable("HTTP_PROXY"),
    httpsProxy: variable("HTTPS_PROXY"),
    noProxy: exempt === "*" ? exempt : `${NEVER_PROXIED},${exempt}`,
  };
}

function variable(name: string): string {
  return (process.env[name.toLowerCase()] || process.env[name] || "").trim();
}
