import type { StateSource } from "../backends/contract";
import type { Json } from "../base/json";
import type { Access } from "../clouds";
import type { LoadOptions } from "../code/hcl/types";
import type { BranchTarget } from "../git/branch";
import type { Runner } from "../readers/plan/working-copy";
import type { ScanRequest } from "../scan/types";
import type { Connector, StackCode } from "../stack/types";
import type { PolicyRules } from "./policy/rules";

/** Another stack in the same repository. */
export interface Neighbour extends LoadOptions {
  name: string;
  dir: string;
  workspace?: string;
}

/** A stack as surgery needs it. The command line and the server each supply their own. */
export interface SurgeryStack extends Pick<ScanRequest, "name" | "memory" | "others"> {
  source: StateSource;
  /** The deployed code, or the branch that edits go to. Undefined when there is no repository. */
  code(purpose: "deployed" | "editing"): Promise<StackCode | undefined>;
  connect(access: Access): Connector;
  /** Stacks with inputs of their own. Every other root in the repository is considered with its defaults. */
  neighbours(): Promise<Neighbour[]>;
  /** Where a branch goes. */
  branchTarget(): Promise<BranchTarget>;
  /** How to run the stack's binary. Without `settings` for `init`, the backend is reached with `source`'s access. */
  terraform(access: Access): Promise<Runner & { settings?: Record<string, Json> }>;
  /** The server's rules, which add to the repository's. With them, only they can allow an unlocked write. */
  rules?(): PolicyRules;
}
