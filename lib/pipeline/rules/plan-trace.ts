/** Follows the file that apply reads back to the plan that wrote it: through copies, artifacts and jobs. */
import { posix } from "node:path";
import picomatch from "picomatch";
import { type Action, ancestorsOf, type Download, type Job, type TerraformAction } from "../model";
import { isKnown, isWhollyUnknown, knownParts, matches, same, some, type Truth } from "../symbolic";

export interface Origin {
  job: Job;
  plan: TerraformAction;
}

export interface Trace {
  origin?: Origin;
  /** Why it may arrive all the same. */
  doubt?: string;
  /** An upload on its way that may leave it out, because its name or a folder's starts with a dot. */
  hiddenFrom?: Upload;
}

type Upload = Extract<Action, { kind: "upload" }>;

const UNKNOWN_NAME = "its name is only known in the run";

export function tracePlan(job: Job, apply: TerraformAction): Trace {
  const visited = new Map<Job, Set<string>>();
  let doubt: string | undefined;
  let hiddenFrom: Upload | undefined;
  let budget = 10_000;

  function holds(truth: Truth): boolean {
    if (truth === undefined) doubt ??= UNKNOWN_NAME;
    return truth === true;
  }

  function find(inJob: Job, before: Action, path: string): Origin | undefined {
    const end = inJob.actions.indexOf(before);
    const seen = visited.get(inJob) ?? new Set();
    if (seen.has(`${end} ${path}`) || budget-- < 0) return undefined;
    visited.set(inJob, seen.add(`${end} ${path}`));
    if (inJob.incomplete) doubt ??= "part of a job could not be read";
    for (const action of inJob.actions.slice(0, end).reverse()) {
      const origin = through(inJob, action, path);
      if (origin) return origin;
    }
    return undefined;
  }

  function through(inJob: Job, action: Action, path: string): Origin | undefined {
    switch (action.kind) {
      case "terraform":
        return action.command === "plan" && action.planFile && holds(same(action.planFile, path))
          ? { job: inJob, plan: action }
          : undefined;
      case "copy": {
        if (action.to === path && !action.from.includes("*")) return find(inJob, action, action.from);
        const inside = relativeTo(action.to, path);
        if (inside === undefined) return undefined;
        const sources = [posix.join(posix.dirname(action.from), inside), posix.join(action.from, inside)];
        return firstOf(
          sources.filter((source) => covers(action.from, source)),
          (source) => find(inJob, action, source),
        );
      }
      case "download": {
        const isWanted = (it: Action) => it.kind === "upload" && matches(action.name, it.name) !== false;
        const isSole = ancestorsOf(inJob).flatMap(({ actions }) => actions.filter(isWanted)).length === 1;
        return firstOf(ancestorsOf(inJob), (earlier) => {
          if (
            earlier.actions.some(({ kind }) => kind === "opaque") &&
            !earlier.actions.some(({ kind }) => kind === "upload")
          ) {
            doubt ??= "an earlier job could not be followed";
          }
          const uploads = earlier.actions.filter(
            (it): it is Upload => it.kind === "upload" && holds(matches(action.name, it.name)),
          );
          return firstOf(uploads, (upload) => {
            return firstOf(sourcesIn(upload, action, path, isSole), (source) => {
              if (isExcluded(upload, source) || !holds(some(upload.paths.map((it) => covers(it, source)))))
                return undefined;
              const origin = find(earlier, upload, source);
              if (origin && !upload.keepsHidden && isHidden(upload, source)) hiddenFrom = upload;
              return origin;
            });
          });
        });
      }
      case "fetch":
        if (covers(action.pattern, path) && !isWhollyUnknown(posix.basename(action.pattern)))
          doubt ??= `it may come from ${action.via}`;
        return undefined;
      case "opaque":
        doubt ??= "a step before it could not be followed";
        return undefined;
      default:
        return undefined;
    }
  }

  /** Where the uploading job had the file that the download puts at `path`. */
  function sourcesIn(upload: Upload, download: Download, path: string, isSole: boolean): string[] {
    const into = download.nested ? posix.join(download.into, upload.name) : download.into;
    // Since version 5, the action gives a lone artifact no folder of its own.
    const inside = relativeTo(into, path) ?? (isSole ? relativeTo(download.into, path) : undefined);
    if (inside === undefined) {
      if (!isKnown(into + path)) doubt ??= UNKNOWN_NAME;
      return [];
    }
    return basesOf(upload).map((base) => posix.join(base, inside));
  }

  const origin = find(job, apply, apply.planFile!);
  return origin ? { origin, hiddenFrom } : { doubt };
}

function firstOf<T>(items: T[], find: (item: T) => Origin | undefined): Origin | undefined {
  for (const item of items) {
    const origin = find(item);
    if (origin) return origin;
  }
  return undefined;
}

function relativeTo(folder: string, path: string): string | undefined {
  return path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : undefined;
}

/** Whether a path, a folder or a glob takes in the file. */
function covers(pattern: string, path: string): Truth {
  return some([matches(pattern, path), matches(`${pattern}/*`, path)]);
}

/** Stricter than `covers`, as a wrong yes here would be a false finding: `*` stays within one folder. */
function isExcluded({ excluded }: Upload, path: string): boolean {
  return excluded.length > 0 && picomatch.isMatch(path, excluded, { dot: true });
}

/** The search starts at a path's last part before any `*`, so hidden folders above that do no harm. */
function isHidden({ paths }: Upload, path: string): boolean {
  const starts = paths.filter((it) => covers(it, path)).map(withoutGlob);
  return starts.every((start) => path.includes("/.", start.lastIndexOf("/")));
}

function withoutGlob(path: string): string {
  return path.replace(/\/[^/]*\*.*$/, "");
}

/** GitHub roots an artifact at the deepest folder that holds all its paths. A lone path may be a file or a folder. */
function basesOf({ base, paths }: Upload): string[] {
  if (base) return [base];
  const [first = [], ...others] = paths.map((path) => withoutGlob(path).split("/"));
  const length = first.findIndex((part, index) => others.some((other) => other[index] !== part));
  const common = (length < 0 ? first : first.slice(0, length)).join("/");
  return paths.length === 1 && !knownParts(paths[0]!).join("").includes("*")
    ? [posix.dirname(common), common]
    : [common];
}
