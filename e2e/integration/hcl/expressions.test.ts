import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { FUNCTIONS } from "../../../lib/code/hcl/eval/functions";
import { loadConfiguration } from "../../../lib/code/load";
import { openFolder } from "../../../lib/git/folder-tree";
import { tempFolder, terraformIn } from "../../support";

const FILES = {
  "data/note.txt": "héllo\r\n",
  "data/deep/hosts.tftpl": "%{ for host in hosts ~}\n  server ${host}:${port}\n%{ endfor ~}\n",
  "heredocs.tf": [
    "locals {",
    '  template = "hi $${name}"',
    "  flush = <<-EOT\n      a\n\n    ${1} b \\n\n  \n     c\n  EOT",
    "  stripped = <<-EOT\n    %{ for x in [1, 2] ~}\n    - ${x}\n    %{~ endfor }\n    end\n  EOT",
    "  plain = <<EOT\n  a $${b}\n  EOTX\n\nEOT",
    "}\n",
  ].join("\n"),
};

/** Each expression as JSON, or "error", by Terraform and by us. Ours is undefined where we call it unknown. */
async function evaluateBoth(expressions: string[]) {
  const items = expressions.map((expression) => `try(jsonencode(${expression}), "error"),`).join("\n");
  const code = `locals {\n all = [\n${items}\n]\n}\n`;
  const folder = await tempFolder({
    ...FILES,
    "main.tf": `${code}resource "terraform_data" "all" {\n input = local.all\n}`,
  });
  const { stdout, stderr } = await terraformIn(folder).run(["console"], `base64encode(jsonencode(local.all))\n`);
  expect(stderr).toBe("");
  const theirs = JSON.parse(Buffer.from(JSON.parse(stdout), "base64").toString());

  const { tree, dir } = await openFolder(folder);
  const resource = (await (await loadConfiguration(tree, dir)).evaluate()).resources.get("terraform_data.all")!;
  return expressions.map((expression, index) => {
    const declared = resource.get(["input", index]);
    return { expression, theirs: theirs[index], ours: declared.status === "known" ? declared.value : undefined };
  });
}

test("every function and operator gives Terraform's result, or fails where it fails", async () => {
  const calls = readFileSync(new URL("function-calls.txt", import.meta.url), "utf8")
    .trim()
    .split("\n");
  const untested = [...FUNCTIONS.keys()].filter(
    // Those of a provider are checked beside its policy documents.
    (name) => !name.startsWith("provider::") && !calls.some((call) => new RegExp(`\\b${name}\\(`).test(call)),
  );
  expect(untested).toEqual([]);
  expect((await evaluateBoth(calls)).filter(({ ours, theirs }) => ours !== theirs)).toEqual([]);
});

const { any: anyExpression } = fc.letrec<Record<string, string>>((tie) => {
  // In a shape, N is a number, S a string, B a bool, L a list, M a map and X anything.
  const kinds = { N: "number", S: "string", B: "bool", L: "list", M: "map", X: "any" };
  const fill = (shape: string) => {
    const parts = shape.split(/\b([NSBLMX])\b/);
    return fc
      .tuple(...parts.map((part, at) => (at % 2 ? tie(kinds[part]) : fc.constant(part))))
      .map((all) => all.join(""));
  };
  const of = (leaves: string, shapes: string) =>
    fc.oneof(
      { maxDepth: 4, depthIdentifier: "expression" },
      fc.constantFrom(...leaves.split(" | ")),
      ...shapes.split(" | ").map(fill),
    );
  return {
    any: fc.oneof(
      ...Object.values(kinds)
        .slice(0, 5)
        .map((kind) => tie(kind)),
    ),
    number: of(
      '0 | 1 | 2 | 3 | 10 | 0.5 | 255 | "4" | 9007199254740993',
      "N + N | N - N | N * N | N / 4 | N % 7 | (N) | -N | length(L) | length(S) | max(N, N) | floor(N) | (B ? N : N)",
    ),
    string: of(
      '"" | "a" | "b" | "a,b" | "É x" | "10" | "true"',
      '"${S}-${N}" | "%{if B}${S}%{endif}." | upper(S) | join(S, L) | substr(S, N, N) | replace(S, S, S) | ' +
        'format("%3s%v", S, X) | jsonencode(X) | coalesce(S, S) | (B ? S : N) | try(L[N], S) | lookup(M, S, S) | element(L, abs(N))',
    ),
    bool: of("true | false", "(N < N) | (X == X) | (L != L) | B && B | B || B | !B | contains(L, S) | can(M[S])"),
    list: of(
      '[] | ["a"] | ["b", "a", "b"] | [2, 10]',
      "[S, S] | [N, S] | concat(L, L) | distinct(L) | sort(L) | compact(L) | flatten([L, [L]]) | toset(L) | tolist(L) | " +
        'reverse(L) | keys(M) | values(M) | split(",", S) | setunion(L, L) | (B ? L : L) | [for k, v in L : "${k}${v}" if B] | ' +
        "L[*] | coalescelist(L, L) | slice(L, 0, 1) | setsubtract(concat([S], L), L)",
    ),
    map: of(
      '{} | { a = "x" } | { a = 1, b = 2 }',
      "{ (S) = S, b = N } | merge(M, M) | tomap(M) | zipmap(L, L) | (B ? M : M) | { for k, v in M : upper(k) => v } | { for v in distinct(L) : v => S }",
    ),
  };
});

test("generated expressions never give a value that Terraform does not", async () => {
  const results = await evaluateBoth([...new Set(fc.sample(anyExpression, { seed: 20, numRuns: 4000 }))]);
  // Only since 1.12 does Terraform forgive a failing operand of && and ||.
  const known = results.filter(
    ({ ours, theirs, expression }) => ours !== undefined && !(theirs === "error" && /&&|\|\|/.test(expression)),
  );
  expect(
    known
      .filter(({ ours, theirs }) => ours !== theirs)
      .sort((a, b) => a.expression.length - b.expression.length)
      .slice(0, 25),
  ).toEqual([]);
  expect(known.filter(({ theirs }) => theirs !== "error").length).toBeGreaterThan(results.length * 0.6);
  expect(known.length).toBeGreaterThan(results.length * 0.95);
});

test("yamlencode folds long text, and writes text of several lines, as Terraform does", async () => {
  const word = fc.constantFrom("a", "café", "two words", "wide  gap", 'say "x"', "c:\\d", "# note", "x".repeat(30));
  const line = fc.array(word, { minLength: 1, maxLength: 25, size: "max" }).map((words) => words.join(" "));
  const lines = fc.tuple(line, fc.constantFrom("\n", "\n\n  "), line, fc.constantFrom("", "\n"));
  const texts = fc.sample(
    fc.oneof(
      line,
      lines.map((parts) => parts.join("")),
    ),
    { seed: 1, numRuns: 60 },
  );
  const shapes = ["T", "[T, [T]]", "{ key = T, list = [T, { inner = T }], map = { deep = T } }"];
  const results = await evaluateBoth(
    texts.map((text, at) => `yamlencode(${shapes[at % 3]!.replaceAll("T", JSON.stringify(text))})`),
  );
  expect(results.filter(({ ours, theirs }) => ours !== theirs)).toEqual([]);
});
