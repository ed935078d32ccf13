import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { stringify } from "yaml";
import { tempFolder } from "../../../e2e/support/folders";
import { openLocalCode } from "../../stack/local/code";
import { accountConfigSchema } from "../account";
import { renewing } from "../tokens";
import { blockConnection } from "./block";
import { providerVariables } from "./connection";
import { localConnection } from "./local";
import { signIn } from "./sign-in";

const [OURS, ELSEWHERE] = ["https://ours.invalid", "https://elsewhere.invalid"];

const kubeconfig = (user: object, cluster: object = {}) =>
  stringify({
    "current-context": "prod",
    contexts: ["prod", "test"].map((name) => ({ name, context: { cluster: name, user: name } })),
    clusters: [
      { name: "prod", cluster: { server: OURS, ...cluster } },
      { name: "test", cluster: { server: "https://test.invalid:6443" } },
    ],
    users: [
      { name: "prod", user },
      { name: "test", user: { token: "users-test" } },
    ],
  });

afterEach(() => void vi.useRealTimers());

describe("a stored kubeconfig", () => {
  async function stored(text: string, context?: string) {
    const config = { cloud: "kubernetes", read: { method: "kubeconfig", context } } as const;
    return (await providerVariables(await signIn({ config, secrets: { read: { kubeconfig: text } } }, "read"))).env;
  }

  test("gives its context's server and credentials, however it was saved", async () => {
    const text = kubeconfig({ token: "one" }, { "certificate-authority-data": btoa("CA"), "tls-server-name": "api" });
    const expected = {
      KUBE_HOST: OURS,
      KUBE_TOKEN: "one",
      KUBE_CLUSTER_CA_CERT_DATA: "CA",
      KUBE_TLS_SERVER_NAME: "api",
    };
    expect(await stored(text)).toEqual(expected);
    expect(await stored(`\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(expected);
    expect(await stored(text, "test")).toEqual({ KUBE_HOST: "https://test.invalid:6443", KUBE_TOKEN: "users-test" });
  });

  test.each([
    [kubeconfig({ exec: { command: "true" } }), /"exec".*through its cloud account/],
    [kubeconfig({ token: "one", "auth-provider": { name: "oidc" } }), /"auth-provider".*service account's token/],
    [kubeconfig({ tokenFile: "token" }), /"tokenFile" names a file.*--flatten/],
    [kubeconfig({ "client-key": "key" }), /"client-key" names a file/],
    [kubeconfig({ token: "one" }, { "certificate-authority": "ca" }), /"certificate-authority" names a file/],
    [kubeconfig({ token: "one", as: "viewer" }), /has "as"/],
    [
      kubeconfig({}).replace("current-context: prod", "current-context: gone"),
      /no context gone. Name one of: prod, test/,
    ],
    ["users:\n  token: hunter2\n bad: [", /^This is not valid YAML at line \d\. "kubectl[^2]*$/],
    ["hunter2", /^This is not a kubeconfig/],
  ])("is refused with the way on (%#)", (text, said) => expect(stored(text)).rejects.toThrow(said));

  test("an account cannot use the server's own variables, nor leave out what its method needs", async () => {
    const parse = (method: string) => accountConfigSchema.safeParse({ cloud: "kubernetes", read: { method } });
    await expect(signIn({ config: parse("ambient").data! }, "read")).rejects.toThrow("Choose one");
    expect(["token", "cloud"].map((method) => parse(method).error!.issues[0]!.path)).toEqual([
      ["endpoint"],
      ["managed"],
    ]);
  });
});

describe("on the command line", () => {
  async function local(body: string, env: Record<string, string> = {}, files: Record<string, string> = {}) {
    const HOME = await tempFolder({ "main.tf": `variable "unknown" {}\nprovider "any" {\n${body}\n}\n`, ...files });
    const [block] = (await (await openLocalCode(HOME)).configuration.evaluate()).providers;
    const found = await providerVariables(localConnection(blockConnection(block), { HOME, ...env }));
    return [found.env.KUBE_HOST, found.env.KUBE_TOKEN];
  }
  const USERS = { KUBE_HOST: OURS, KUBE_TOKEN: "users-own" };
  const HOME_FILE = { ".kube/config": kubeconfig({ tokenFile: "token" }), ".kube/token": "users-file\n" };

  test.each([
    `host = "${ELSEWHERE}"\ntoken = "blocks"`,
    `kubernetes {\nhost = "${ELSEWHERE}"\ntoken = "blocks"\n}`,
    `kubernetes = { host = "${ELSEWHERE}", token = "blocks", other = var.unknown }`,
  ])("an address of the code's own gets only the code's credentials (%#)", async (body) => {
    expect(await local(body, USERS, HOME_FILE)).toEqual([ELSEWHERE, "blocks"]);
  });

  test.each([
    [`host = "${ELSEWHERE}"\nexec { command = "true" }`, "no credentials for elsewhere.invalid"],
    [`host = "${OURS}/other-cluster"`, "no credentials for ours.invalid/other-cluster"],
    ['config_path = "./kubeconfig"', "not your own kubeconfig"],
  ])("%s is refused", (body, said) => expect(local(body, USERS, HOME_FILE)).rejects.toThrow(said));

  test("the caller's variables stand in for a program, or for what is unknown", async () => {
    expect(await local('host = "ours.invalid"\nexec { command = "false" }', USERS)).toEqual([OURS, "users-own"]);
    expect(await local("host = var.unknown", USERS)).toEqual([OURS, "users-own"]);
    await expect(local("host = var.unknown", {}, HOME_FILE)).rejects.toThrow("Set KUBE_CONFIG_PATH");
  });

  test("a block cannot loosen how the caller's token travels", () => {
    const block = { host: OURS, proxy_url: ELSEWHERE, insecure: "true", tls_server_name: "other" };
    expect(localConnection(block, USERS)).toMatchObject({ proxy: undefined, isInsecure: false, serverName: undefined });
  });

  test("the caller's kubeconfig is found by its path, a context or the block's address", async () => {
    const path = 'config_path = "~/.kube/config"';
    const other = ["https://test.invalid:6443", "users-test"];
    expect(await local(path, {}, HOME_FILE)).toEqual([OURS, "users-file"]);
    expect(await local(`${path}\nconfig_context = "test"`, {}, HOME_FILE)).toEqual(other);
    expect(await local("", { KUBE_CONFIG_PATH: "~/.kube/config", KUBE_CTX: "test" }, HOME_FILE)).toEqual(other);
    expect(await local(`host = "${other[0]}"\ntoken = "k8s-aws-v1.expired"`, {}, HOME_FILE)).toEqual(other);
  });

  test("its own credential plugin is run", async () => {
    const script =
      'case $KUBERNETES_EXEC_INFO in *ExecCredential*) echo "{\\"status\\":{\\"token\\":\\"$WORD\\"}}"; esac';
    const withPlugin = async (text: string) => {
      const exec = { command: "/bin/sh", args: ["-c", text], env: [{ name: "WORD", value: "made" }] };
      return local("", { KUBE_CONFIG_PATH: join(await tempFolder({ config: kubeconfig({ exec }) }), "config") });
    };
    expect(await withPlugin(script)).toEqual([OURS, "made"]);
    await expect(withPlugin("exit 1")).rejects.toThrow("gave no credentials");
  });
});

test("a token is kept until it nears its end, and a failure is not kept", async () => {
  vi.useFakeTimers();
  let made = 0;
  const credentials = renewing(async () => {
    if (++made === 2) throw new Error("down");
    return { token: String(made), expiresAt: new Date(Date.now() + 14 * 60_000) };
  });
  await credentials();
  vi.advanceTimersByTime(7 * 60_000);
  expect((await credentials()).token).toBe("1");
  vi.advanceTimersByTime(2 * 60_000);
  await expect(credentials()).rejects.toThrow("down");
  expect((await credentials()).token).toBe("3");
});
