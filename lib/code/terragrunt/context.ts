import { posix } from "node:path";
import { createHost } from "../hcl/eval/expressions/host";
import type { Run } from "../hcl/eval/expressions/run";
import type { Host } from "../hcl/eval/expressions/scope";
import type { Environment } from "../hcl/eval/variables/inputs";
import { parseFile, type ParsedFile } from "../hcl/syntax/parse";
import type { EvaluateOptions } from "../hcl/types";
import { ConfigFile } from "./config-file";
import { UNIT_FILE, type UnitPaths } from "./paths";

export type Outputs = Awaited<ReturnType<NonNullable<EvaluateOptions["dependencyOutputs"]>>>;

/** What the files of one unit share while it is evaluated once. */
export class UnitContext {
  readonly host: Host;
  /** The dependencies whose outputs were asked for. */
  readonly needed = new Set<string>();
  private readonly opened = new Map<string, ConfigFile | undefined>();

  constructor(
    readonly paths: UnitPaths,
    readonly env: Environment,
    run: Run,
    onRead: (path: string) => void,
    readonly doubted: ReadonlySet<string> = new Set(),
    readonly outputs: ReadonlyMap<string, Outputs> = new Map(),
  ) {
    this.host = createHost([paths.mount], onRead, run);
  }

  /** A file in its own right, as the unit's is, or one that `read_terragrunt_config` names. */
  open(path: string): ConfigFile | undefined {
    if (this.paths.tree.list(path).length > 0) return this.open(posix.join(path, UNIT_FILE));
    if (!this.opened.has(path)) {
      const parsed = this.parse(path);
      this.opened.set(path, parsed && new ConfigFile(this, path, parsed));
    }
    return this.opened.get(path);
  }

  parse(path: string): ParsedFile | undefined {
    const found = this.host.readFile(this.paths.absolute(path));
    return found && parseFile(found.path, found.bytes.toString());
  }
}
