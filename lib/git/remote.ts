import { isAbsolute } from "node:path";
import { z } from "zod";

export const httpsUrl = z
  .string()
  .trim()
  .refine((text) => {
    const url = URL.parse(text);
    return url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url.hostname));
  }, "Use an https:// address, such as https://github.com/acme/infra.git.")
  .refine((text) => {
    const url = URL.parse(text);
    return !url?.username && !url?.password && !url?.search;
  }, "Leave the user name and token out of the address; they have fields of their own.");

const SSH_URL = /^(ssh:\/\/(\w[\w.-]*@)?\w[\w.-]*(:\d+)?\/|\w[\w.-]*@\w[\w.-]*:)[\w~/][^\s]*$/;

/** Where a repository is. Holds no secret. */
export const remoteConfigSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("local"),
    path: z.string().trim().refine(isAbsolute, "Give the folder's full path on the server."),
  }),
  z.object({ kind: z.literal("https"), url: httpsUrl, username: z.string().trim().optional() }),
  z.object({
    kind: z.literal("ssh"),
    url: z.string().trim().regex(SSH_URL, "Use an SSH address, such as git@github.com:acme/infra.git."),
    /** Lines of a `known_hosts` file. Without them, the server's own file decides. */
    knownHosts: z.string().optional(),
  }),
]);
export type RemoteConfig = z.infer<typeof remoteConfigSchema>;

/** Stored encrypted. The token also opens pull requests, so an SSH remote may have one. */
export const remoteSecretsSchema = z.object({ token: z.string().trim().optional(), privateKey: z.string().optional() });
export type RemoteSecrets = z.infer<typeof remoteSecretsSchema>;

export interface Remote {
  config: RemoteConfig;
  secrets?: RemoteSecrets;
}

export function remoteUrl(config: RemoteConfig): string {
  return config.kind === "local" ? config.path : config.url;
}

function isLoopback(host: string): boolean {
  return host === "localhost" || host === "127.0.0.1" || host === "[::1]";
}
