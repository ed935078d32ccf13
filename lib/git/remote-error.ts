import { UserError, type ErrorCode } from "../base/user-error";
import { remoteUrl, type Remote } from "./remote";
import { GitError } from "./run";

const CAUSES: [RegExp, string, ErrorCode][] = [
  [/dubious ownership/, "it belongs to another user. Add it to git's safe.directory setting.", "forbidden"],
  [/IDENTIFICATION HAS CHANGED/, "the host's key differs from the known one. Check why, then update it.", "forbidden"],
  [/Host key verification failed/, "the host's key is not known. Add its line from ssh-keyscan.", "invalid"],
  [
    /invalid format|libcrypto|passphrase/,
    "the private key is unreadable. Give it whole, with no passphrase.",
    "invalid",
  ],
  [/Permission denied \(/, "the SSH key was refused. Add its public half as a deploy key.", "forbidden"],
  [/could not read Username|terminal prompts/, "it needs a token, or does not exist. Add a token.", "forbidden"],
  [/Authentication failed|error: 401/, "the token was refused. Check that it has not expired.", "forbidden"],
  [/error: 403/, "the token may not use this repository. Widen its scope.", "forbidden"],
  [
    /resolve proxy|CONNECT tunnel failed|from proxy after CONNECT|error: 407/,
    "the proxy did not connect to it. Check HTTPS_PROXY and NO_PROXY.",
    "unavailable",
  ],
  [/Could not resolve host/, "its host name does not resolve. Check the address.", "unavailable"],
  [/certificate|SSL/, "its TLS certificate is not trusted. Point GIT_SSL_CAINFO at your CA.", "unavailable"],
  [
    /Failed to connect|Connection (refused|timed out)/,
    "its host does not answer. Check the address and port.",
    "unavailable",
  ],
  [/ssh: not found|cannot run ssh/, "ssh is not installed here. Install it, or use HTTPS.", "unavailable"],
  [/No space left/, "the disk is full. Free some space.", "unavailable"],
  [/not appear to be a git repo/, "it is not a git repository. Name the repository's top folder.", "not-found"],
  [/not found|not valid: is this a git/, "there is no such repository, or the credential cannot see it.", "not-found"],
];

/** Turns git's complaint about a remote into its cause and fix. Other errors pass through. */
export function explainRemoteError(error: unknown, remote: Remote): unknown {
  if (!(error instanceof GitError)) return error;
  const [, cause, code] = CAUSES.find(([pattern]) => pattern.test(error.stderr)) ?? [];
  const url = remoteUrl(remote.config).replace(/^(https?:\/\/)[^/]*@/, "$1");
  const detail = cause ?? error.stderr.split("\n")[0]!.replace(/^fatal: /, "");
  return new UserError(`Cannot use the repository ${url}: ${detail}`, code ?? "unavailable", { cause: error });
}
