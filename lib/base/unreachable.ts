import { isUserError, UserError } from "./user-error";

/** A request that got no whole reply. */
export class Unreachable extends UserError {
  constructor(
    message: string,
    /** Whether the same request may succeed in a moment. */
    readonly transient: boolean,
    options?: ErrorOptions,
  ) {
    super(message, "unavailable", options);
  }
}

const NETWORK = "Check the address and the network.";
const PROXY = "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY.";

/** By the error's code and message. The first row that matches wins. */
const REASONS: [pattern: RegExp, why: string, advice: string, transient: boolean][] = [
  [/Proxy (response \(407|Authentication)/, "the proxy wants a user name and password", PROXY, false],
  [/Proxy response|UND_ERR_PRX_CONN/, "the proxy did not connect to it", PROXY, true],
  [/ALTNAME|UND_ERR_PRX_TLS/, "its certificate is for another name", "Check the address.", false],
  [/CERT_HAS_EXPIRED/, "its certificate has expired", "Renew it.", false],
  [/ERR_OSSL/, "the client certificate or its key cannot be read", "Give both as PEM text.", false],
  [/ALERT_.*(CERTIFICATE|UNKNOWN_CA)/, "it wants a client certificate that it trusts", "Give one.", false],
  [/certificate/i, "its certificate is not trusted", "Give its CA certificate, or set NODE_EXTRA_CA_CERTS.", false],
  [/ERR_SSL|EPROTO|support SSL/, "no secure connection could be made", "Check that the address takes TLS.", false],
  [/UND_ERR_INVALID_ARG/, "the address or a credential has a character that HTTP forbids", "Enter it again.", false],
  [/ENOTFOUND|EAI_AGAIN/, "the name was not found", NETWORK, true],
  [/ECONNREFUSED/, "the connection was refused", NETWORK, true],
  // After a long silence, another try would only hold its caller as long again.
  [/HEADERS_TIMEOUT/, "it did not answer in time", NETWORK, false],
  [/ETIMEDOUT|timeout/i, "it did not answer in time", NETWORK, true],
  [/ECONNRESET|EPIPE|UND_ERR_SOCKET/, "the connection was cut", NETWORK, true],
];

/** Says in plain words why a connection failed. The error's own message may quote a secret address, so it is left out. */
export function unreachable(host: string, error: unknown): UserError {
  if (isUserError(error)) return error;
  const { code, message } = error as Partial<NodeJS.ErrnoException>;
  const row = REASONS.find(([pattern]) => pattern.test(`${code} ${message}`));
  const [, why = "the connection failed", advice = NETWORK, transient = true] = row ?? [];
  return new Unreachable(`Cannot reach ${host}: ${why}. ${advice}`, transient, { cause: error });
}
