import type { Trigger } from "../model";
import { WORKSPACE } from "../runner";
import { unknown } from "../symbolic";
import type { Variables } from "./conditions";

export interface Start {
  trigger: Trigger;
  variables: Variables;
}

const MAX_BRANCHES = 12;
const OTHER_BRANCH = "any-other-branch";
const REF_KEYWORDS = /^(branches|tags|merge_requests|schedules|web|api|triggers|pipelines|pushes|external|chat)$/;

/** Every way to start a pipeline that these files' conditions could tell apart. `text` is their content as JSON. */
export function startsOf(text: string, defaultBranch: string): Start[] {
  const compared = text.matchAll(
    /CI_COMMIT_(?:BRANCH|REF_NAME|REF_SLUG)\}?\s*(?:[!=]=\s*\\?["']|[!=]~\s*\/\^?\(?)([\w.-]+(?:\/[\w.-]+)*)/g,
  );
  const listed = [...text.matchAll(/"(?:only|refs)":\[([^\]]*)\]/g)].flatMap(
    (match) => match[1]!.match(/[\w][\w./-]*/g) ?? [],
  );
  const patterns = text.matchAll(
    /(?:CI_COMMIT_(?:BRANCH|REF_NAME)\}?\s*=~\s*|"(?:only|refs)":\[[^\]]*?")\/(\S+?)\/i?[\s")]/g,
  );
  const named = [
    defaultBranch,
    ...[...patterns].flatMap((match) => examplesOf(match[1]!)),
    ...Array.from(compared, (match) => match[1]!),
    ...listed.filter((ref) => !REF_KEYWORDS.test(ref)),
  ];
  const branches = [...new Set(named)].slice(0, MAX_BRANCHES);

  const start = (trigger: Trigger, source: string, ref: string, facts: Record<string, string>): Start => ({
    trigger,
    variables: new Map(
      Object.entries({
        CI: "true",
        CI_PIPELINE_SOURCE: source,
        CI_DEFAULT_BRANCH: defaultBranch,
        CI_PROJECT_DIR: WORKSPACE,
        CI_COMMIT_REF_NAME: ref,
        CI_COMMIT_REF_SLUG: ref,
        CI_COMMIT_BRANCH: "",
        CI_COMMIT_TAG: "",
        CI_MERGE_REQUEST_ID: "",
        CI_MERGE_REQUEST_IID: "",
        CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "",
        CI_OPEN_MERGE_REQUESTS: "",
        ...facts,
      }),
    ),
  });
  const onBranch = (trigger: Trigger, source: string, branch: string) =>
    start(branch.includes(OTHER_BRANCH) ? { ...trigger, branch: undefined } : trigger, source, branch, {
      CI_COMMIT_BRANCH: branch,
    });
  const otherSources = ["schedule", "web", "api", "trigger", "pipeline"].filter((source) => {
    return (
      new RegExp(`CI_PIPELINE_SOURCE[^,]{0,40}${source}|"${source}s"|\\["${source}"`).test(text) ||
      (source === "web" && text.includes('"description":'))
    );
  });
  const request = { CI_MERGE_REQUEST_ID: "1", CI_MERGE_REQUEST_IID: "1", CI_OPEN_MERGE_REQUESTS: "1" };
  const tag = `v${unknown("tag")}`;
  return [
    ...branches.map((branch) =>
      onBranch({ kind: "push", label: `a push to ${branch.replaceAll(OTHER_BRANCH, "*")}`, branch }, "push", branch),
    ),
    onBranch({ kind: "push", label: "a push to any other branch" }, "push", OTHER_BRANCH),
    start({ kind: "review", label: "a merge request" }, "merge_request_event", OTHER_BRANCH, {
      ...request,
      CI_MERGE_REQUEST_TARGET_BRANCH_NAME: unknown("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
    }),
    ...(/CI_COMMIT_TAG|"tags"\]|\["tags"/.test(text)
      ? [start({ kind: "other", label: "a tag" }, "push", tag, { CI_COMMIT_TAG: tag })]
      : []),
    ...otherSources.flatMap((source) =>
      branches.map((branch) =>
        onBranch(
          { kind: source === "web" ? "manual" : "other", label: `a ${source} pipeline`, branch },
          source,
          branch,
        ),
      ),
    ),
  ];
}

/** Branches that a simple pattern such as `^(release|hotfix)\/.*$` matches. The rules then try them like any other. */
function examplesOf(pattern: string): string[] {
  const plain = pattern
    .replace(/\.[*+]/g, OTHER_BRANCH)
    .replace(/\\+d[*+]?/g, "1")
    .replace(/[\\^$]/g, "");
  const [, before = "", choices = plain, after = ""] = /^([^(]*)\(([^)]*)\)(.*)$/.exec(plain) ?? [];
  return choices
    .split("|")
    .map((choice) => `${before}${choice}${after}`.replace(/[/-]$/, `$&${OTHER_BRANCH}`))
    .filter((branch) => /^[\w./-]+$/.test(branch));
}
