import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, join } from "node:path";
import { providerLogsOff } from "../terraform/provider-logs";
import type { Environment } from "./processes";
import { EVERY_TOOL, findOlderProvider, findProvider, toolsFolder } from "./tools";

let home: string | undefined;

/** An empty home folder, but for a Terraform configuration whose only source of providers is this machine. */
function sealedHome(): string {
  if (home) return home;
  const folder = mkdtempSync(join(tmpdir(), "suture-home-"));
  process.once("exit", removeSealedHome);
  const mirror = join(folder, "providers");
  mkdirSync(mirror);
  // Code with no version constraint gets the newest.
  const older = EVERY_TOOL.olderProviders?.map(findOlderProvider) ?? [];
  for (const installed of [...EVERY_TOOL.providers.map(findProvider), ...older]) {
    if (!installed) continue;
    const name = basename(installed);
    // OpenTofu looks for `hashicorp/aws` under its own host.
    for (const host of ["registry.terraform.io", "registry.opentofu.org"]) {
      for (const version of readdirSync(installed)) {
        for (const platform of readdirSync(join(installed, version))) {
          writeLaunchers(join(installed, version, platform), join(mirror, host, "hashicorp", name, version, platform));
        }
      }
    }
  }
  const settings = `provider_installation {\n  filesystem_mirror {\n    path = ${JSON.stringify(mirror)}\n  }\n}\n`;
  writeFileSync(join(folder, "terraform.rc"), settings);
  return (home = folder);
}

/** Every command hashes its providers, and AWS's is over a gigabyte. A script that starts it is hashed at once. */
function writeLaunchers(installed: string, target: string): void {
  mkdirSync(target, { recursive: true });
  for (const file of readdirSync(installed)) {
    const quoted = `'${join(installed, file).replaceAll("'", "'\\''")}'`;
    writeFileSync(join(target, file), `#!/bin/sh\nexec ${quoted} "$@"\n`, { mode: 0o755 });
  }
}

export function removeSealedHome(): void {
  process.off("exit", removeSealedHome);
  if (home) rmSync(home, { recursive: true, force: true });
  home = undefined;
}

/** A whole environment that holds none of the caller's credentials or settings, with our tools on PATH. */
export function sealedEnvironment(): Environment {
  const folder = sealedHome();
  return {
    PATH: [process.env.PATH, join(toolsFolder(), "bin")].join(delimiter),
    HOME: folder,
    LANG: "C.UTF-8",
    TF_CLI_CONFIG_FILE: join(folder, "terraform.rc"),
    // Kept, since reading a provider's schema takes seconds.
    SUTURE_PROVIDERS_DIR: join(toolsFolder(), "suture-providers"),
    TF_IN_AUTOMATION: "1",
    TF_INPUT: "0",
    // Go's collector otherwise takes a third of each short run.
    GOGC: "400",
    GOMEMLIMIT: "1GiB",
    // A provider otherwise writes a trace that Terraform parses and drops, which takes a fifth of each run.
    ...providerLogsOff("aws"),
    CHECKPOINT_DISABLE: "1",
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
    METADATA_SERVER_DETECTION: "none",
    NEXT_TELEMETRY_DISABLED: "1",
  };
}

export interface AccessKeys {
  accessKeyId: string;
  secretAccessKey: string;
}

/** Sends every AWS call to one loopback server. */
export function emulatorEnvironment(url: string, keys: AccessKeys, region = "us-east-1"): Environment {
  return {
    ...sealedEnvironment(),
    AWS_ENDPOINT_URL: url,
    AWS_REGION: region,
    AWS_ACCESS_KEY_ID: keys.accessKeyId,
    AWS_SECRET_ACCESS_KEY: keys.secretAccessKey,
    // The provider puts the account id in front of the S3 Control host, which only a proxy can reach. As the proxy
    // for HTTPS too, the emulator is also where any request for the real internet ends.
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    NO_PROXY: "127.0.0.1",
  };
}
