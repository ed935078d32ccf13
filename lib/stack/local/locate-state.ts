import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { BackendSettings } from "../../backends/block/settings";
import { sourceFromBlock } from "../../backends/block/state-source";
import type { StateSource } from "../../backends/contract";
import type { Json } from "../../base/json";
import { parseSettings } from "../../code/hcl/eval/variables/variable-text";
import type { BackendBlock } from "../../code/hcl/types";
import type { StackCode } from "../types";
import { dataFolder, findFlagFile, type LocalOptions } from "./code";

/** Finds where a folder's state is kept, and reads nothing from the backend. */
export function locateState(
  path: string,
  options: LocalOptions,
  code: StackCode,
): { source: StateSource; block?: BackendSettings } {
  const { backend } = code.configuration;
  const block = backend && completeBlock(backend, options, path);
  const source = sourceFromBlock(block, { dir: resolve(path), workspace: code.workspace });
  return { source, block };
}

/** The block's own settings win over what `init` remembered, and flags win over both. */
function completeBlock({ type, config }: BackendBlock, options: LocalOptions, path: string): BackendSettings {
  const { backendConfig: flags = [], readBackendConfig } = options;
  const given = flags.map((flag): Record<string, Json> => {
    const [, key, value] = /^([\w.-]+)\s*=(.*)$/s.exec(flag) ?? [];
    if (key !== undefined) return { [key]: value! };
    return parseSettings(
      flag,
      readBackendConfig?.(flag) ?? readFileSync(findFlagFile("--backend-config", flag, path), "utf8"),
    );
  });
  return { type, config: Object.assign({}, flags.length > 0 ? {} : initialised(type, path), config, ...given) };
}

function initialised(type: string, path: string): Record<string, Json> {
  const file = join(dataFolder(path), "terraform.tfstate");
  if (!existsSync(file)) return {};
  try {
    const { backend } = JSON.parse(readFileSync(file, "utf8")) as { backend: BackendSettings };
    return backend.type === type
      ? Object.fromEntries(Object.entries(backend.config).filter(([, it]) => it !== null))
      : {};
  } catch {
    return {};
  }
}
