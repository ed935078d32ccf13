/** A kubeconfig of the caller's own, whose files are read and whose credential plugin is run, as kubectl would. */
import { dirname, resolve } from "node:path";
import type { Environment } from "../../base/environment";
import { isObject, type JsonObject } from "../../base/json";
import { run } from "../../base/spawn";
import { readTextFile } from "../../base/text";
import { isUserError, UserError } from "../../base/user-error";
import { at, blocks, items, text } from "../../drift/attributes";
import { objectIn } from "../event-records";
import { renewing } from "../tokens";
import type { ClusterCredentials } from "./connection";
import type { Machine } from "./kubeconfig";

export function localKubeconfig(path: string, env: Environment): { text: string; name: string; machine: Machine } {
  const folder = dirname(path);
  const machine: Machine = {
    read: (file) => read(resolve(folder, file)),
    signIn({ exec, "auth-provider": provider }, cluster) {
      if (isObject(exec)) return renewing(() => runPlugin(exec, cluster, folder, env));
      // Renewing it would write to the kubeconfig. Any kubectl command does that.
      const token = text(at(provider, "config.id-token"));
      return token ? async () => ({ token }) : undefined;
    },
  };
  return { text: read(path), name: path, machine };
}

function read(path: string): string {
  try {
    return readTextFile(path);
  } catch (cause) {
    if (isUserError(cause)) throw cause;
    throw new UserError(`${path} could not be read. Check the kubeconfig's path, and those in it.`, "invalid", {
      cause,
    });
  }
}

async function runPlugin(
  exec: JsonObject,
  cluster: JsonObject,
  folder: string,
  env: Environment,
): Promise<ClusterCredentials> {
  const command = text(exec.command);
  const config = blocks(cluster.extensions).find(({ name }) => name === "client.authentication.k8s.io/exec")?.extension;
  const spec = { interactive: false, ...(exec.provideClusterInfo === true && { cluster: { ...cluster, config } }) };
  const { code, stdout } = await run(
    /[/\\]/.test(command) ? resolve(folder, command) : command,
    items(exec.args).map(text),
    {
      env: {
        ...env,
        ...Object.fromEntries(blocks(exec.env).map(({ name, value }) => [text(name), text(value)])),
        KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion: exec.apiVersion, kind: "ExecCredential", spec }),
      },
      timeoutMs: 120_000,
    },
  );
  const reply = code === 0 ? objectIn(stdout.toString()) : undefined;
  const [token, certificate, key, end] = ["token", "clientCertificateData", "clientKeyData", "expirationTimestamp"].map(
    (name) => text(at(reply, `status.${name}`)) || undefined,
  );
  if (token || key) return { token, certificate, key, expiresAt: end ? new Date(end) : undefined };
  throw new UserError(`${command}, which your kubeconfig runs, gave no credentials. Sign in until kubectl works.`);
}
