import { posix } from "node:path";
import { readUtf8 } from "../git/source-tree";
import type { AuditContext } from "./audit-context";
import {
  type Action,
  type Circumstances,
  type Effect,
  type Identity,
  type Runtime,
  type Tool,
  unconditional,
} from "./model";
import { isKnown } from "./symbolic";
import type { Place } from "./types";
import type { Yaml } from "./yaml";

/** Where the model's jobs have their files. */
export const WORKSPACE = "/workspace";

export const MENTIONS_TERRAFORM = /terraform|tofu|terragrunt|terramate|terraspace|cdktf/i;

export function mentionsApply(text: string): boolean {
  return MENTIONS_TERRAFORM.test(text) && /\b(apply|destroy)\b/.test(text);
}

/** For a job that no trigger we know of would run: a condition may have been misjudged, so it must not pass unseen. */
export function noteUnreached(audit: AuditContext, name: string, definition: Yaml): void {
  if (mentionsApply(JSON.stringify(definition)))
    audit.skip(definition.place, `No trigger was found that runs job ${name}.`);
}

/** The actions of a job whose whole work is somewhere that cannot be read. */
export function opaqueActions(audit: AuditContext, what: string, place: Place): Action[] {
  const runner = new Runner(audit);
  runner.record({ kind: "opaque", what }, unconditional(place));
  return runner.actions;
}

/** The machine that one job runs on: what its steps have done so far. */
export class Runner {
  readonly actions: Action[] = [];
  readonly runtimes = new Map<Tool, Runtime>();
  readonly identities = new Map<Identity["cloud"], Identity>();
  /** By folder. */
  readonly workspaces = new Map<string, string>();
  readonly backendSettings = new Map<string, string[]>();
  checkout = WORKSPACE;

  /** On GitHub a job has only the variables that its files set. On GitLab, the project's settings add more. */
  constructor(
    readonly audit: AuditContext,
    readonly knowsEveryVariable = false,
  ) {}

  record(effect: Effect, { place, guards, onFailure, afterFailure }: Circumstances): void {
    this.audit.spend();
    this.actions.push({ ...effect, place, guards, onFailure, afterFailure });
    if (effect.kind === "install") this.runtimes.set(effect.runtime.tool, effect.runtime);
    if (effect.kind === "opaque")
      this.audit.skip(place, `${effect.what} was not followed, so what it does is not checked.`);
  }

  install(tool: Tool, version: string | undefined, at: Circumstances): void {
    this.record({ kind: "install", runtime: { tool, version: version?.trim(), place: at.place } }, at);
  }

  /** A version manager installs whatever the repository's version files name. */
  installFromVersionFiles(at: Circumstances): void {
    this.install("terraform", undefined, at);
    this.install("tofu", undefined, at);
  }

  /** Does nothing for an image that is not one of Terraform's, OpenTofu's or GitLab's own. */
  useImage(image: string, at: Circumstances): boolean {
    const [, name, tag = "latest", digest] =
      /(?:^|\/)(hashicorp\/terraform|opentofu\/opentofu)(?::([^@]+))?(@.*)?$/.exec(image) ?? [];
    const version = tag.replace(/-minimal$/, "");
    if (name && !(digest && !/^\d+\.\d+\.\d+/.test(version)))
      this.install(name.endsWith("tofu") ? "tofu" : "terraform", version, at);
    // GitLab's own images name a Terraform release only in part, or not at all.
    const [, series] = /\/terraform-images\/(?:releases\/)?(stable|\d+\.\d+)(?::latest)?$/.exec(image) ?? [];
    if (series) this.install("terraform", series, at);
    return name !== undefined;
  }

  inRepository(path: string): string {
    return posix.relative(this.checkout, path) || ".";
  }

  read(path: string): string | undefined {
    const file = this.inRepository(path);
    if (!isKnown(file) || file.startsWith("../")) return undefined;
    return readUtf8(this.audit.tree, file)?.replaceAll("\r\n", "\n");
  }
}
