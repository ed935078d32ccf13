import type { Json, JsonObject } from "../../base/json";
import type { SourceTree } from "../../git/source-tree";
import type { Knowledge, ReportDiagnostic, StepKind } from "../../report/types";
import type { Way, WayOptions, Wish } from "./rewrite";
import type { ParsedFile } from "./syntax/parse";

/** Into a resource's attributes, shaped like the state: a nested block is a list, as in `["ingress", 0, "to_port"]`. */
export type ValuePath = readonly (string | number)[];

export interface Range {
  /** In the source tree, with symlinks resolved. */
  file: string;
  /** UTF-16 offsets into `readText(tree, file)`, BOM included; the end is exclusive. */
  start: number;
  end: number;
  /** From 1. */
  line: number;
  endLine: number;
}

/** A step has no range when it is a variable given outside the repository. */
export interface Step {
  kind: StepKind;
  label: string;
  range?: Range;
}

/** A literal that supplies a value. `kind` and `label` are those of the last step before it. */
export interface Origin extends Step {
  /** The literal is the value itself, so replacing `range` replaces the value. Otherwise it only contributes. */
  verbatim: boolean;
}

export interface Trace {
  /** The attribute; its nearest block when unset; the module call when the resource is in a remote module. */
  source: Range;
  /** Empty when the attribute is absent or its value comes from another resource. */
  origins: Origin[];
  /** From the source to the first origin. */
  trail: Step[];
  /** Set when the value is the text of an `aws_iam_policy_document`. */
  policy?: DeclaredPolicy;
  /**
   * The trail to the nearest line that the team owns. `pick` gives the path to the part at fault in the value as
   * written, where an unknown is null and the text of `jsonencode` is its argument.
   */
  nearest?(pick?: (written: Json) => ValuePath): Trail;
}

/** What a finding shows. It opens at the first origin, or else at the source. */
export type Trail = Pick<Trace, "source" | "origins" | "trail">;

export interface DeclaredPolicy {
  /** The data source's arguments. */
  body: DeclaredBody;
  /** After source and override documents are merged in. */
  statements: DeclaredStatement[];
}

export interface DeclaredStatement {
  json: JsonObject;
  /** The data source that holds it, and the path there to its block, or else to the JSON text that it is part of. */
  body: DeclaredBody;
  path: ValuePath;
  isBlock: boolean;
}

/** `sensitive` covers everything under the path. A number that a double cannot hold is given as its digits. */
export type Declared =
  | { status: "known"; value: Json; sensitive: boolean }
  /** Some part of it is unknown. Deeper paths may still be known: see `keys`. */
  | { status: "unknown"; reason: string; sensitive: boolean }
  /** Absent or null. */
  | { status: "unset"; sensitive: boolean };

export interface DeclaredBody {
  get(path: ValuePath): Declared;
  /** The known keys or indexes under a path; `complete` is false when there may be more. */
  keys(path: ValuePath): { keys: (string | number)[]; complete: boolean };
  /** Computed on demand: call it for what drifted. */
  trace(path: ValuePath): Trace;
  /** The likeliest first. */
  ways?(wish: Wish, options?: WayOptions): Way[];
}

/** Default tags are `get(["default_tags", 0, "tags", key])`, and the region `get(["region"])`. */
export interface DeclaredProvider extends DeclaredBody {
  name: string;
  alias?: string;
}

export interface DeclaredResource extends DeclaredBody {
  address: string;
  type: string;
  name: string;
  /** The module instance's address; empty in the root. */
  module: string;
  /** The resource's block, or the call of the remote module that holds it. */
  block: Range;
  /** The root module's call that leads to it. */
  call?: Range;
  preventDestroy: boolean;
  /** Whether `ignore_changes` covers the path or a prefix of it. */
  ignores(path: ValuePath): boolean;
  /** Absent when the code has no `provider` block for it. */
  provider?: DeclaredProvider;
}

/** What the code says of an address in the state. */
export type Presence =
  /** `resource.address` differs from the one asked about when a `moved` block, or adding `count`, moves it. */
  | { status: "declared"; resource: DeclaredResource }
  /**
   * A `count` or `for_each` on the way is unknown, and `resource` holds what is known whatever the key. With `unloaded`,
   * its module could not be read at all, which is a failure.
   */
  | { status: "unknown"; reason: string; resource?: DeclaredResource; unloaded?: true }
  /** A `removed` block names it. */
  | { status: "removed"; destroy: boolean; block: Range }
  | { status: "absent" };

export interface DeclaredImport {
  to: string;
  /** Absent when unknown. */
  id?: string;
  block: Range;
}

export interface SecretLiteral extends Range {
  /** Otherwise it only goes into a secret or a carrier, as a region's name goes into user data. */
  isSecretItself: boolean;
}

export interface Evaluation {
  tree: SourceTree;
  /** The managed instances that surely exist in the code, by address. Their bodies are evaluated on first use. */
  resources: Map<string, DeclaredResource>;
  find(stateAddress: string): Presence;
  /** The arguments of an instance of a data source. */
  dataSource?(address: string): DeclaredBody | undefined;
  /** The texts that a module instance's variables and its calls' outputs hold, each with the expression that gives it. */
  namedTexts?(module: string): { expression: string; text: string }[];
  /** The variables whose values surely fail a `validation` block, each with the nearest line in the repository. */
  brokenRules?(): { variable: string; at: Range }[];
  imports: DeclaredImport[];
  /** The root module's provider blocks. */
  providers: DeclaredProvider[];
  /** Evaluates every body. */
  knowledge(): Knowledge;
  /** The literals that flow into a sensitive variable or a secret attribute. Evaluates every body. */
  secretLiterals(): SecretLiteral[];
  /** The labels of the root variables that are secret, and of other inputs that flow into one. Evaluates every body. */
  secretInputs(): Set<string>;
  /** The root variables and environment variables whose defaults the state contradicts. */
  doubted: ReadonlySet<string>;
  /** Grows as bodies are evaluated. */
  diagnostics: ReportDiagnostic[];
}

/** A current (not deposed) object of the state, managed or data. */
export interface StateObject {
  address: string;
  attributes: Json;
  sensitivePaths?: ValuePath[];
  /** The attributes that a reference finds unknown, because the code is not trusted with them. */
  withheld?: string[];
}

/** As on Terraform's command line, later ones win. `terraform.tfvars` and `*.auto.tfvars` are found unasked. */
export type VariableSource = GivenVariables & {
  /** From `TF_CLI_ARGS`, which a Terragrunt unit's `extra_arguments` outrank. */
  isAmbient?: boolean;
};

type GivenVariables =
  /** `TF_VAR_*` entries, which rank below every file. Terragrunt's `get_env` reads the others. */
  | { kind: "environment"; env: Record<string, string | undefined> }
  /** `-var-file`, by its path in the tree. */
  | { kind: "file"; path: string }
  /** tfvars (HCL or JSON) or `TF_VAR_` lines from outside the tree: pasted, or a file elsewhere. */
  | {
      kind: "text";
      label: string;
      text: string;
      /** When set, every value that it does not name is sensitive, whatever the code says. */
      secretExcept?: string[];
    }
  /** `-var name=value`. With `hcl`, the value is an expression whatever the variable's type. */
  | { kind: "value"; name: string; value: string; hcl?: boolean; label?: string; isSecret?: boolean }
  /** Known to be set, to something that we cannot read. */
  | { kind: "unknown"; name: string; reason: string };

export interface EvaluateOptions {
  workspace?: string;
  variables?: VariableSource[];
  /** Without it, a root default that disagrees with `state` is unknown. */
  inputsComplete?: boolean;
  /** Exactly these defaults are unknown, whatever the state says: for code that is not meant to match it yet. */
  doubted?: ReadonlySet<string>;
  /** Without it, references to resources are unknown and root defaults are taken as they are. */
  state?: StateObject[];
  /** A Terragrunt dependency's outputs, by its unit's folder in the tree; undefined when its state is not at hand. */
  dependencyOutputs?: (unitDir: string) => Promise<Record<string, { value: Json; sensitive?: boolean }> | undefined>;
}

export interface BackendBlock {
  /** `s3`, `gcs` and so on; `cloud` for a `cloud` block. */
  type: string;
  /** The known settings. A nested block is an object: `{ workspaces: { name: "prod" } }`. May hold credentials. */
  config: Record<string, Json>;
  /** The names of the settings that could not be evaluated. */
  unknown: string[];
  range: Range;
}

/** What a module's own files say, with nothing evaluated and no other module loaded. */
export interface ModuleSummary {
  dir: string;
  files: string[];
  backend?: BackendBlock;
  requiredVersions: { constraint: string; range: Range }[];
  requiredProviders: { name: string; source?: string; version?: string; range: Range }[];
  providers: { name: string; alias?: string; version?: string; range: Range }[];
  moduleCalls: { name: string; source: string; version?: string; range: Range }[];
  variables: { name: string; required: boolean; sensitive: boolean; range: Range }[];
  /** Managed blocks, as `type.name`. */
  resources: string[];
}

export interface RootModule {
  dir: string;
  kind: "terraform" | "terragrunt";
  backend?: BackendBlock;
  /** Why it could not be read, with file and line. */
  error?: string;
}

/** Fetches a module that is not in the tree. Rejects with the reason, which makes only that module unknown. */
export type ModuleFetcher = (source: string, version?: string) => Promise<{ tree: SourceTree; dir: string }>;

export interface LoadOptions {
  /** Without it, only local paths and `.terraform/modules` are followed. */
  fetchModule?: ModuleFetcher;
  /** Terragrunt's `get_env`, and variables in a `backend` block or a module's source, need these before evaluation. */
  variables?: VariableSource[];
}

/** A root module or Terragrunt unit with all its modules parsed. It can be evaluated many times. */
export interface Configuration {
  tree: SourceTree;
  dir: string;
  kind: RootModule["kind"];
  backend?: BackendBlock;
  /** The tree's folders and files that it is made of, for asking git which commits touched it. */
  paths: string[];
  /** Every module's files, the folders of those in the tree, and the paths that functions have read so far. */
  sources: { files: ParsedFile[]; dirs: string[]; data: Set<string> };
  /** The addresses of its managed blocks, with no keys. A module that is not loaded appears as `module.name`. */
  blocks: string[];
  /** The root module's. */
  variables: string[];
  /** What each loaded module asks of a provider's version. `source` is as written, such as `hashicorp/aws`. */
  providerConstraints: { source: string; constraint: string }[];
  evaluate(options?: EvaluateOptions): Promise<Evaluation>;
}
