/** What both CI systems come down to. Any string here may hold unknown parts: see symbolic.ts. */
import type { Truth } from "./symbolic";
import type { CiSystem, Place } from "./types";

export type Tool = "terraform" | "tofu";

export interface Runtime {
  tool: Tool;
  /** As it was asked for: `1.9.5`, `~1.9`, `latest`. Absent when a version manager reads it from a file. */
  version?: string;
  place: Place;
}

export interface Identity {
  cloud: "AWS" | "Google Cloud" | "Azure";
  method: "OIDC" | "stored keys";
  account?: string;
}

/** What a failure of the command does to its job. */
export type OnFailure = "stops" | "swallowed" | "unknown";

export interface Circumstances {
  place: Place;
  /** The conditions under which it runs, of those that only a run can decide. */
  guards: string[];
  onFailure: OnFailure;
  /** It runs although an earlier step has failed. */
  afterFailure: boolean;
}

export interface TerraformCall {
  kind: "terraform";
  /** `plan`, `apply`, `destroy`, `init` and so on. */
  command: string;
  /** In the repository. */
  dir: string;
  workspace: string;
  /** The backend settings given to init, which tell apart the stacks of one folder. */
  inputs: string;
  /** The absolute path that a plan writes or an apply reads. */
  planFile?: string;
  /** The apply goes ahead only if its plan equals the one on the pull request. */
  isHeldToReview?: boolean;
  upgrade: boolean;
  runtime?: Runtime;
  identities: Identity[];
}

export interface Download {
  kind: "download";
  /** A pattern for the artifacts' names. */
  name: string;
  into: string;
  /** Each artifact gets a folder of its own name. */
  nested: boolean;
}

export type Effect =
  | TerraformCall
  | Download
  | { kind: "install"; runtime: Runtime }
  | { kind: "policy"; tool: string }
  | { kind: "approval" }
  /** Two files are compared, as when a new plan is held to a reviewed one. */
  | { kind: "compare" }
  /** Paths inside the artifact are relative to `base`. */
  | { kind: "upload"; name: string; paths: string[]; excluded: string[]; base?: string; keepsHidden: Truth }
  | { kind: "copy"; from: string; to: string }
  /** Files that match the pattern may arrive from somewhere that we cannot see. */
  | { kind: "fetch"; pattern: string; via: string }
  /** Could do anything. */
  | { kind: "opaque"; what: string };

export type Action = Effect & Circumstances;
export type TerraformAction = TerraformCall & Circumstances;

export interface Job {
  /** The same for every instance of a matrix. */
  name: string;
  place: Place;
  /** The jobs of this run that it waits for directly. */
  needs: Job[];
  guards: string[];
  actions: Action[];
  environment?: string;
  manual: boolean;
  /** The concurrency groups or resource groups that it holds. */
  groups: string[];
  /** Its failure stops no other job. */
  mayFail: boolean;
  /** Whether it still runs after that earlier job has failed. */
  survives(earlier: Job): boolean;
  /** Part of its definition is in a file that could not be read. */
  incomplete?: boolean;
}

/** One way in which a pipeline starts, with the jobs that then may run. */
export interface Run {
  system: CiSystem;
  file: string;
  trigger: Trigger;
  jobs: Job[];
  /** It may have further jobs, from a file that could not be read. */
  incomplete?: boolean;
}

export interface Trigger {
  kind: "push" | "review" | "manual" | "other";
  /** Completes "on …". */
  label: string;
  /** Absent when the pipeline does not name the branch. */
  branch?: string;
}

/** A step that always runs, and whose failure stops its job. */
export function unconditional(place: Place): Circumstances {
  return { place, guards: [], onFailure: "stops", afterFailure: false };
}

export function ancestorsOf(job: Job): Job[] {
  const found = new Set(job.needs);
  for (const ancestor of found) for (const need of ancestor.needs) found.add(need);
  return [...found];
}

export function callsOf(job: Job, ...commands: string[]): TerraformAction[] {
  return job.actions.filter((action): action is TerraformAction => {
    return action.kind === "terraform" && commands.includes(action.command);
  });
}

export function appliesOf(job: Job): TerraformAction[] {
  return callsOf(job, "apply", "destroy");
}
