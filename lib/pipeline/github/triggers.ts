import type { Trigger } from "../model";
import { matches, unknown } from "../symbolic";
import type { Yaml } from "../yaml";
import { type Context, open, type Value } from "./expression";

export interface Start {
  trigger: Trigger;
  github: Context;
  inputs: Context;
}

const MAX_CHOICES = 24;
const MAX_BRANCHES = 12;
/** Stands for every branch that the workflow does not name. */
const OTHER_BRANCH = "any-other-branch";

/** Every way to start the workflow that its conditions could tell apart. */
export function startsOf(workflow: Yaml, defaultBranch: string): Start[] {
  const on = workflow.get("on");
  const events = on.isMap ? on.entries : on.texts.map((name): [string, Yaml] => [name, on.get(name)]);
  const mentions = JSON.stringify(workflow).matchAll(/'refs\/heads\/([\w./-]+)'|ref_name\s*[!=]=\s*'([\w./-]+)'/g);
  const named = [defaultBranch, ...Array.from(mentions, (match) => match[1] ?? match[2]!)];
  const branches = [...[...new Set(named)].slice(0, MAX_BRANCHES), OTHER_BRANCH];

  return events.flatMap(([event, settings]): Start[] => {
    const start = (trigger: Trigger, ref: string, inputs: Context = {}, facts: Context = {}): Start => {
      const eventInputs = Object.fromEntries(Object.entries(inputs).map(([name, value]) => [name, String(value)]));
      const isReview = event.startsWith("pull_request");
      const payload = {
        inputs: eventInputs,
        repository: open("github.event.repository", { default_branch: defaultBranch }),
      };
      const github = open("github", {
        event_name: event,
        ref,
        ref_name: ref.replace(/^refs\/\w+\//, ""),
        ref_type: ref.startsWith("refs/tags/") ? "tag" : "branch",
        workflow: workflow.get("name").text ?? workflow.place.file,
        event: open("github.event", { ...payload, ...(!isReview && { pull_request: null }) }),
        ...(!isReview && { head_ref: "", base_ref: "" }),
        ...facts,
      });
      return { trigger, github, inputs };
    };
    const onBranch = (kind: Trigger["kind"], label: string, branch: string, inputs?: Context) =>
      start(
        { kind, label, branch: branch.includes(OTHER_BRANCH) ? undefined : branch },
        `refs/heads/${branch}`,
        inputs,
      );
    const tag = `refs/tags/${unknown("tag")}`;

    if (event === "workflow_call") return [];
    if (event === "release") return [start({ kind: "other", label: "a release" }, tag)];
    if (event.startsWith("pull_request")) {
      // Once merged, a pull request's run is on its base branch.
      const closes = settings.get("types").texts.includes("closed") || event === "pull_request_target";
      return [
        start(
          { kind: "review", label: "a pull request" },
          closes ? unknown("github.ref") : `refs/pull/${unknown("number")}/merge`,
        ),
      ];
    }
    if (event === "workflow_dispatch") {
      const choices = choicesOf(settings.get("inputs"));
      return branches.flatMap((branch) => choices.map((inputs) => onBranch("manual", "a manual run", branch, inputs)));
    }
    if (event !== "push") return branches.slice(0, -1).map((branch) => onBranch("other", `a ${event} event`, branch));

    const filters = (kind: string) => settings.has(kind) || settings.has(`${kind}-ignore`);
    const pushed = filters("tags") && !filters("branches") ? [] : pushedBranches(settings, branches);
    return [
      ...pushed.map((branch) => onBranch("push", `a push to ${branch.replace(OTHER_BRANCH, "*")}`, branch)),
      ...(filters("tags") || !filters("branches") ? [start({ kind: "other", label: "a tag" }, tag)] : []),
    ];
  });
}

function pushedBranches(settings: Yaml, known: string[]): string[] {
  const patterns = settings.has("branches") ? settings.get("branches").texts : ["*"];
  const examples = patterns.filter((it) => !it.startsWith("!")).map((it) => it.replace(/\*+/g, OTHER_BRANCH));
  const all = [...patterns, ...settings.get("branches-ignore").texts.map((pattern) => `!${pattern}`)];
  return [...new Set([...known, ...examples])].filter((branch) => {
    return all.findLast((pattern) => matches(pattern.replace(/^!/, ""), branch))?.startsWith("!") === false;
  });
}

/** Every combination of the choices and switches, while they are few; the other inputs are unknown. */
function choicesOf(inputs: Yaml): Context[] {
  let combinations: Context[] = [{}];
  for (const [name, input] of inputs.entries) {
    const options: Value[] = input.get("type").text === "boolean" ? [true, false] : input.get("options").texts;
    const values =
      options.length > 0 && combinations.length * options.length <= MAX_CHOICES ? options : [unknown(`inputs.${name}`)];
    combinations = combinations.flatMap((combination) => values.map((value) => ({ ...combination, [name]: value })));
  }
  return combinations;
}
