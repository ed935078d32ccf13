import { createContext, Script } from "node:vm";
import { LRUCache } from "lru-cache";
import { bounded, every, isKnown, isWhollyUnknown, not, same, some, type Truth, unknown } from "../symbolic";
import type { Yaml } from "../yaml";

/** An empty value is an unset variable. One that is absent may be set in the project's settings, and is unknown. */
export type Variables = ReadonlyMap<string, string>;

export interface Choice {
  rule: Yaml;
  guards: string[];
}

const TOKEN = /\$\{?\w+\}?|"[^"]*"|'[^']*'|\/(?:\\.|[^/\\])*\/[a-z]*|[=!][=~]|&&|\|\||\w+|\S/g;
const MAX_TOKENS = 1000;

export function expandVariables(text: string, variables: Variables, depth = 0): string {
  const expanded = text.replace(/\$\$|\$\{(\w+)\}|\$(\w+)/g, (_, braced?: string, bare?: string) => {
    const name = braced ?? bare;
    if (!name) return "$";
    const value = variables.get(name);
    return value === undefined || depth > 2 || value.length > 2000
      ? unknown(name)
      : expandVariables(value, variables, depth + 1);
  });
  return bounded(expanded);
}

export function flatten(list: Yaml): Yaml[] {
  return list.items.flatMap((item) => (Array.isArray(item.value) ? flatten(item) : [item]));
}

/** The rule that adds the job. Where only a run can tell which one matches, the one that asks least of people. */
export function chooseRule(rules: Yaml, variables: Variables): Choice | undefined {
  const choices: Choice[] = [];
  const passed: string[] = [];
  for (const rule of flatten(rules)) {
    const condition = rule.get("if").text;
    const truth = condition === undefined || evaluate(condition, variables);
    if (truth === false) continue;
    const guards = [
      ...(truth ? [] : [unknown(condition!)]),
      ...["changes", "exists"]
        .filter((key) => rule.has(key))
        .map((key) => unknown(`changes ${JSON.stringify(rule.get(key))}`)),
    ];
    if (rule.get("when").text === "never") passed.push(unknown(`not ${guards.join(" ")}`));
    else choices.push({ rule, guards: [...passed, ...guards] });
    if (guards.length === 0) break;
  }
  const choice = choices.find(({ rule }) => rule.get("when").text !== "manual") ?? choices[0];
  return choice && { rule: choice.rule, guards: choices.at(-1)!.guards.length === 0 ? [] : choice.guards };
}

/** `only` and `except`: false when they leave the job out, and otherwise its guards. */
export function guardsOfFilters(job: Yaml, variables: Variables, defaultRefs: string[] | undefined): string[] | false {
  const source = variables.get("CI_PIPELINE_SOURCE");
  const matchesRef = (written: string): Truth => {
    const ref = written.replace(/@[\w./-]+$/, "");
    if (ref === "branches") return variables.get("CI_COMMIT_BRANCH") !== "";
    if (ref === "tags") return variables.get("CI_COMMIT_TAG") !== "";
    if (ref === "merge_requests" || source === "merge_request_event")
      return ref === "merge_requests" && source === "merge_request_event";
    if ([source, `${source}s`, `${source}es`].includes(ref)) return true;
    const name = variables.get("CI_COMMIT_REF_NAME")!;
    return ref.startsWith("/") ? matchesRegex(name, ref) : same(name, ref);
  };
  const tests = (filter: Yaml, fallback?: string[]): Truth[] => {
    const refs = filter.isMap ? filter.get("refs") : filter;
    const names = refs.exists ? refs.texts : fallback;
    return [
      ...(names ? [some(names.map(matchesRef))] : []),
      ...(filter.has("variables") ? [some(filter.get("variables").texts.map((it) => evaluate(it, variables)))] : []),
      ...(filter.has("changes") ? [undefined] : []),
    ];
  };
  const [only, except] = [job.get("only"), job.get("except")];
  const truth = every([...tests(only, only.exists ? undefined : defaultRefs), not(some(tests(except)))]);
  return truth === undefined
    ? [unknown(`${only.has("changes") ? "changes" : "only"} ${JSON.stringify([only, except])}`)]
    : truth && [];
}

export function evaluate(condition: string, variables: Variables): Truth {
  const tokens: string[] = condition.match(TOKEN) ?? [];
  if (tokens.length > MAX_TOKENS) return undefined;
  const take = (token: string) => tokens[0] === token && Boolean(tokens.shift());
  const chain = (operator: string, next: () => Truth, combine: typeof some) => (): Truth => {
    const truths = [next()];
    while (take(operator)) truths.push(next());
    return combine(truths);
  };
  const disjunction = chain("||", chain("&&", comparison, every), some);

  function operand(): string {
    const token = tokens.shift() ?? "";
    if (token.startsWith("$")) return expandVariables(token, variables);
    return token === "null" ? "" : token.replace(/^(["'])(.*)\1$/s, "$2");
  }

  function comparison(): Truth {
    if (take("!")) return not(comparison());
    if (take("(")) return [disjunction(), take(")")][0];
    const left = operand();
    if (take("==")) return same(left, operand());
    if (take("!=")) return not(same(left, operand()));
    if (take("=~")) return matchesRegex(left, operand());
    if (take("!~")) return not(matchesRegex(left, operand()));
    return isWhollyUnknown(left) ? undefined : left !== "";
  }

  const truth = disjunction();
  return tokens.length === 0 ? truth : undefined;
}

const regexResults = new LRUCache<string, { truth: Truth }>({ max: 2000 });
const regexTest = new Script("new RegExp(source, flags).test(text)");
const regexContext = createContext({});

/** GitLab's engine cannot backtrack, and ours can, so a pattern gets a time limit. */
function matchesRegex(text: string, literal: string): Truth {
  const [, source, flags] = /^\/(.*)\/([a-z]*)$/s.exec(literal) ?? [];
  if (source === undefined || !isKnown(text + literal)) return undefined;
  const key = `${literal}\0${text}`;
  if (!regexResults.has(key)) {
    try {
      regexResults.set(key, {
        truth: regexTest.runInContext(Object.assign(regexContext, { source, flags, text }), { timeout: 250 }),
      });
    } catch {
      regexResults.set(key, { truth: undefined });
    }
  }
  return regexResults.get(key)!.truth;
}
