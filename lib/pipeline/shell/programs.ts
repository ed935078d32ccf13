import { posix } from "node:path";
import type { Tool } from "../model";
import { MENTIONS_TERRAFORM } from "../runner";
import { isKnown } from "../symbolic";
import { awsAccountOf, googleProjectOf } from "./identities";
import { flagValue, hasFlag, type Invocation } from "./state";
import { recordTerraform } from "./terraform-call";

/** For each policy tool: whether these arguments check anything, and whether a violation then fails the command. */
const POLICY_TOOLS: Record<string, (args: string[]) => { checks: boolean; fails: boolean }> = {
  conftest: (args) => ({ checks: args.includes("test"), fails: !hasFlag(args, "no-fail") }),
  opa: (args) => ({
    checks: args[0] === "eval" || args[0] === "exec",
    fails: hasFlag(args, "fail", "fail-defined", "fail-non-empty"),
  }),
  checkov: (args) => ({ checks: true, fails: !hasFlag(args, "soft-fail", "s") }),
  tfsec: (args) => ({ checks: true, fails: !hasFlag(args, "soft-fail", "s") }),
  trivy: (args) => ({
    checks:
      args.some((arg) => /^conf(ig)?$/.test(arg)) ||
      /config/.test(flagValue(args, "scanners", "security-checks") ?? ""),
    fails: (flagValue(args, "exit-code") ?? "0") !== "0",
  }),
  terrascan: (args) => ({ checks: args[0] === "scan", fails: true }),
  kics: (args) => ({ checks: args[0] === "scan", fails: flagValue(args, "ignore-on-exit") === undefined }),
  sentinel: (args) => ({ checks: args[0] === "apply", fails: true }),
  snyk: (args) => ({ checks: args[0] === "iac", fails: true }),
  regula: (args) => ({ checks: args[0] === "run", fails: true }),
  "terraform-compliance": (args) => ({ checks: true, fails: !hasFlag(args, "no-failure", "n") }),
};

const MENTIONS_POLICY = new RegExp(`(?<![a-z])(${Object.keys(POLICY_TOOLS).join("|")})(?![a-z])`);
/** How a line begins that runs a tool through another program. */
const TOOL_RUNNER = /^((pipx|uv|uv tool|poetry|pipenv) run|uvx|npx|xargs|python[\d.]* -m(?! (pip|venv|uv)))\s/;

/** Programs that run commands from a file of their own. */
const TASK_FILES: Record<string, string[]> = {
  make: ["Makefile", "makefile", "GNUmakefile"],
  just: ["justfile", "Justfile"],
  task: ["Taskfile.yml", "Taskfile.yaml"],
  rake: ["Rakefile"],
};
const INTERPRETERS = /^(python[\d.]*|node|ruby|pwsh|deno|tsx|ansible-playbook)$/;
const ORCHESTRATORS = ["terramate", "terraspace", "cdktf", "atmos", "digger", "spacectl", "tfmigrate"];
const TRANSFERS = [
  "aws",
  "gsutil",
  "gcloud",
  "az",
  "curl",
  "wget",
  "gpg",
  "openssl",
  "age",
  "sops",
  "scp",
  "rclone",
  "s3cmd",
  "azcopy",
  "mc",
  "jf",
  "jfrog",
];
const UNPACKERS = ["tar", "unzip", "gunzip", "gzip", "zstd", "xz", "7z", "rsync"];

/** Records what a program means for delivery. False when it is not one that we know. */
export function recordProgram(call: Invocation): boolean {
  const { name, args, runner, at } = call;
  const alias = call.variables.get(`alias ${name}`)?.split(/\s+/);
  if (recordTerraform(alias ? { ...call, name: alias[0]!, args: [...alias.slice(1), ...args] } : call)) return true;
  if (Object.hasOwn(POLICY_TOOLS, name)) {
    const { checks, fails } = POLICY_TOOLS[name]!(args);
    // What `opa eval` prints is often judged by the next command.
    const onFailure = fails ? at.onFailure : name === "opa" ? "unknown" : "swallowed";
    if (checks && !hasFlag(args, "version", "v", "help"))
      runner.record({ kind: "policy", tool: name }, { ...at, onFailure });
    return true;
  }
  if (TOOL_RUNNER.test([name, ...args].join(" "))) {
    const tools = args.map((arg) => arg.replace(/(@|==|\.main$).*/, ""));
    const index = tools.findIndex((tool) => Object.hasOwn(POLICY_TOOLS, tool));
    if (index >= 0) return recordProgram({ ...call, name: tools[index]!, args: args.slice(index + 1) });
  }
  if ((name === "docker" || name === "podman") && args[0] === "run") return recordContainer(call);
  recordInstall(call);
  recordSignIn(call);
  recordFiles(call);
  if (hidesTerraform(call))
    runner.record({ kind: "opaque", what: `The ${isKnown(name) ? name : "computed"} command` }, at);
  return false;
}

function recordContainer(call: Invocation): boolean {
  const { args, runner, at } = call;
  for (const [index, arg] of args.entries()) {
    const [, tool = ""] = /^[\w.-]+(?:\/[\w.-]+)*\/([\w-]+)(?:[:@][^/]*)?$/.exec(arg) ?? [];
    if (args[index - 1]?.match(/^-(v|w|e|-volume|-workdir)$/)) continue;
    if (Object.hasOwn(POLICY_TOOLS, tool)) return recordProgram({ ...call, name: tool, args: args.slice(index + 1) });
  }
  if (args.some((arg) => MENTIONS_TERRAFORM.test(arg)))
    runner.record({ kind: "opaque", what: "A container's command" }, at);
  return true;
}

function recordInstall({ name, args, runner, at }: Invocation): void {
  const toolOf = (text: string): Tool => (text.includes("tofu") ? "tofu" : "terraform");
  const line = args.join(" ");
  const download =
    /releases\.hashicorp\.com\/(terraform)\/([^/\s]+)\/|(opentofu)\/releases\/download\/v?([^/\s]+)\//.exec(line);
  if (download) return runner.install(toolOf(download[3] ?? ""), download[2] ?? download[4], at);
  if (/^(tfenv|tofuenv|tenv)$/.test(name)) {
    const [, version] = /\b(?:install|use)(?: ([^-\s]\S*))?/.exec(line) ?? [];
    if (/\b(install|use)\b/.test(line) && !/^(tg|terragrunt)/.test(line))
      runner.install(toolOf(`${name} ${args[0]}`), version, at);
  } else if (/^(asdf|mise)$/.test(name) && line === "install") {
    runner.installFromVersionFiles(at);
  } else if (/^(apt|apt-get|apk|yum|dnf|brew|snap|choco)$/.test(name) && /\b(install|add)\b/.test(line)) {
    const [, tool, version = "latest"] =
      /(?:^|[\s/])(terraform|opentofu)(?:[=-](\d[\d.]*)\S*)?(?:\s|$)/.exec(line) ?? [];
    if (tool) runner.install(toolOf(tool), version, at);
  }
}

function recordSignIn({ name, args, runner: { identities } }: Invocation): void {
  const role = flagValue(args, "role-arn");
  if (name === "aws" && role) {
    const method = args.includes("assume-role-with-web-identity")
      ? "OIDC"
      : (identities.get("AWS")?.method ?? "stored keys");
    identities.set("AWS", { cloud: "AWS", method, account: awsAccountOf(role) });
  } else if (name === "gcloud" && args.includes("create-cred-config")) {
    const account = googleProjectOf(flagValue(args, "service-account"));
    identities.set("Google Cloud", { cloud: "Google Cloud", method: "OIDC", account });
  }
}

function recordFiles({ name, args, cwd, runner, at }: Invocation): void {
  const operands = args.filter((arg) => !arg.startsWith("-"));
  const path = (text: string) => posix.resolve(cwd, text);
  const fetch = (pattern: string, via = name) => runner.record({ kind: "fetch", pattern, via }, at);
  if (name === "diff" || name === "cmp") runner.record({ kind: "compare" }, at);
  else if (name === "cp" || name === "mv") {
    const to = path((args.includes("-t") ? operands.shift() : operands.pop()) ?? ".");
    for (const from of operands) runner.record({ kind: "copy", from: path(from), to }, at);
  } else if (name === "gh" && args.includes("download")) fetch("*", "another run's artifact");
  else if (UNPACKERS.includes(name)) {
    // Unpacking a tool's release, or packing, brings no plan.
    const packs = name === "tar" && /^-?[a-z]*c/.test(args[0] ?? "");
    if (!packs && !args.some((arg) => /linux|amd64|x86_64|conftest|awscli|^terraform\.zip/i.test(arg))) fetch("*");
  } else if (TRANSFERS.includes(name)) {
    if (args.includes("sync") || hasFlag(args, "recursive", "r")) fetch("*");
    for (const operand of [...operands, ...args.flatMap((arg) => /^--[\w-]+=(.+)/.exec(arg)?.[1] ?? [])]) {
      if (/^[^\s=]+$/.test(operand)) fetch(`*/${posix.basename(operand).replace(/\.(gpg|enc|age)$/, "")}`);
    }
  }
}

function hidesTerraform({ name, args, cwd, runner }: Invocation): boolean {
  const delivers = (text = "") => MENTIONS_TERRAFORM.test(text) && /\b(apply|destroy|plan)\b/.test(text);
  const fileDelivers = (file: string) => delivers(runner.read(posix.resolve(cwd, file)));
  if (ORCHESTRATORS.includes(name)) return true;
  if (!isKnown(name)) return args.length === 0 || args.some((arg) => /^(apply|destroy|plan)$/.test(arg));
  if (Object.hasOwn(TASK_FILES, name)) {
    const dir = flagValue(args, "C", "directory", "d") ?? ".";
    const texts = [flagValue(args, "f", "file") ?? [], TASK_FILES[name]!]
      .flat()
      .flatMap((file) => runner.read(posix.resolve(cwd, dir, file)) ?? []);
    return (
      texts.length === 0 ||
      texts.some(
        (text) => MENTIONS_TERRAFORM.test(text) || MENTIONS_POLICY.test(text) || /^-?include|\.sh\b/m.test(text),
      )
    );
  }
  if (name === "pre-commit")
    return args[0] === "run" && MENTIONS_POLICY.test(runner.read(`${runner.checkout}/.pre-commit-config.yaml`) ?? "");
  if (/^(npm|pnpm|yarn)$/.test(name))
    return !/^(ci|install|i|test)$/.test(args[0] ?? "i") && fileDelivers("package.json");
  if (INTERPRETERS.test(name)) return args.some((arg) => /\.\w+$/.test(arg) && fileDelivers(arg));
  // As in `xargs terraform apply`, or a wrapper that we do not know.
  const program = args.findIndex((arg) => /^(terraform|tofu|terragrunt)($| .*\b(apply|destroy)\b)/.test(arg));
  const talks = ["printf", "gh", "curl", "jq"].includes(name);
  return !talks && program >= 0 && /\b(apply|destroy)\b/.test(args.slice(program).join(" "));
}
