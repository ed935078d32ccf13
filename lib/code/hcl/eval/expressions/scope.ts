import { EvaluationError, type Value } from "../values/value";
import type { Run } from "./run";

export type HclFunction = (args: Value[], host: Host) => Value;

/** A file that `file()` and its kin may read. */
export interface HostFile {
  path: string;
  bytes: Buffer;
  outside: boolean;
}

/** What expressions can reach beyond their variables. */
export interface Host {
  run: Run;
  functions: ReadonlyMap<string, HclFunction>;
  /** Undefined when absent. Throws `Undecidable` for a path outside the repository. */
  readFile(path: string): HostFile | undefined;
  /** The files under a folder, relative to it. */
  listFiles(dir: string): string[];
}

export interface Scope {
  host: Host;
  /** `steps` are the attributes and indexes after the name. It removes those that it uses: `size` in `var.size`. */
  resolve(name: string, steps: (string | Value)[]): Value;
}

export function bind(outer: Scope, name: string, value: Value): Scope {
  return { host: outer.host, resolve: (wanted, steps) => (wanted === name ? value : outer.resolve(wanted, steps)) };
}

export function emptyScope(host: Host): Scope {
  return {
    host,
    // The name is left out: in a pasted value it may be a secret that lacks its quotes.
    resolve() {
      throw new EvaluationError("a constant is required, so text needs quotes");
    },
  };
}

/** Removes the next step, which must be a name. */
export function takeName(root: string, steps: (string | Value)[]): string {
  const step = steps.shift();
  if (typeof step === "string") return step;
  if (step?.kind === "string") return step.value;
  throw new EvaluationError(`${root} must be followed by a name`);
}
