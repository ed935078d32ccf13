import { LRUCache } from "lru-cache";
import { RE2JS } from "re2js";
import { asText } from "../values/convert";
import { checkSize, mapping, nothing, sequence, text, type Value } from "../values/value";
import { computes, fail, type FunctionTable } from "./define";
import { joinTexts } from "./strings";

interface Match {
  start: number;
  end: number;
  groups: (string | null)[];
}

// RE2 is Go's dialect, and runs in linear time whatever a repository writes.
const patterns = new LRUCache<string, RE2JS>({ max: 200 });

function compile(source: string): RE2JS {
  try {
    if (!patterns.has(source)) patterns.set(source, RE2JS.compile(source));
    return patterns.get(source)!;
  } catch {
    return fail("the regular expression is invalid");
  }
}

function findAll(pattern: RE2JS, subject: string, limit = Infinity): Match[] {
  const matches: Match[] = [];
  for (const matcher = pattern.matcher(subject); matches.length < limit && matcher.find();) {
    const [start, end] = [matcher.start(), matcher.end()];
    if (start === end && (start === matches.at(-1)?.end || (subject.codePointAt(start - 1) ?? 0) > 0xffff)) continue;
    const groups = Array.from({ length: pattern.groupCount() + 1 }, (_, index) => matcher.group(index));
    checkSize(matches.push({ start, end, groups }));
  }
  return matches;
}

function results(source: Value, subject: Value, limit?: number): Value[] {
  const pattern = compile(asText(source));
  const names = Object.entries(pattern.namedGroups() as Record<string, number>);
  if (names.length > 0 && names.length < pattern.groupCount()) fail("named and unnamed groups are mixed");
  return findAll(pattern, asText(subject), limit).map(({ groups }) => {
    const values = groups.map((group) => (group === null ? nothing(undefined, { kind: "string" }) : text(group)));
    if (names.length > 0)
      return mapping(
        "object",
        names.map(([name, index]) => [name, values[index]!]),
      );
    return values.length > 1 ? sequence("tuple", values.slice(1)) : values[0]!;
  });
}

function replacePattern(subject: string, pattern: RE2JS, template: string): string {
  const names = new Map(Object.entries(pattern.namedGroups() as Record<string, number>));
  const parts: string[] = [];
  let at = 0;
  for (const { start, end, groups } of findAll(pattern, subject)) {
    const expanded = template.replace(/\$(?:\$|(\w+)|\{(\w+)\})/g, (_, bare?: string, braced?: string) => {
      const name = bare ?? braced;
      return name ? (groups[/^(0|[1-9]\d*)$/.test(name) ? Number(name) : (names.get(name) ?? -1)] ?? "") : "$";
    });
    parts.push(subject.slice(at, start), expanded);
    at = end;
  }
  return joinTexts([...parts, subject.slice(at)], "");
}

export const patternFunctions: FunctionTable = {
  regex: computes(2, ([source, subject]) => results(source, subject, 1)[0] ?? fail("the pattern does not match")),
  regexall: computes(2, ([source, subject]) => sequence("list", results(source, subject))),
  replace: computes(3, (args) => {
    const [subject = "", search = "", replacement = ""] = args.map(asText);
    if (/^\/.*\/$/s.test(search)) return replacePattern(subject, compile(search.slice(1, -1)), replacement);
    return joinTexts(search ? subject.split(search) : ["", ...subject, ""], replacement);
  }),
};
