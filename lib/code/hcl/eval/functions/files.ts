import picomatch from "picomatch";
import type { Node } from "../../syntax/nodes";
import { parseTemplateFile } from "../../syntax/parse";
import { evaluate } from "../expressions/expression";
import type { Host, HostFile } from "../expressions/scope";
import { getAttribute } from "../values/access";
import { asMapping, asText } from "../values/convert";
import { makeSet } from "../values/equality";
import { marked, NOWHERE, pieceAt, via } from "../values/provenance";
import { computedFrom, spoiledBy, text, type Value } from "../values/value";
import { computes, fail, raw, rearranges, type FunctionTable } from "./define";
import { DIGESTS, utf8 } from "./encodings";

function open(path: Value, host: Host): HostFile {
  return host.readFile(asText(path)) ?? fail("the file is not in the repository");
}

function wholeOf({ path, bytes, outside }: HostFile): Node {
  const content = utf8(bytes);
  return { file: { path, text: content, outside, isJson: false }, start: 0, end: content.length };
}

function render({ file }: Node, variables: Value, host: Host): Value {
  asMapping(variables);
  const resolve = (name: string) => getAttribute(variables, name);
  return evaluate(parseTemplateFile(file.path, file.text, file.outside), { host, resolve });
}

export const fileFunctions: FunctionTable = {
  ...Object.fromEntries(
    Object.entries(DIGESTS).map(([name, digest]) => [
      `file${name}`,
      computes(1, ([path], host) => digest(open(path, host).bytes)),
    ]),
  ),
  filebase64: computes(1, ([path], host) => open(path, host).bytes.toString("base64")),
  fileexists: computes(1, ([path], host) => host.readFile(asText(path)) !== undefined),
  fileset: computes(2, ([dir, pattern], host) => {
    const matches = picomatch(asText(pattern) || "/", { dot: true, noextglob: true, nonegate: true });
    return makeSet(
      host
        .listFiles(asText(dir))
        .filter((path) => matches(path))
        .map((path) => text(path)),
      NOWHERE,
    );
  }),
  file: raw(1, ([path], host) => {
    if (path.kind === "unknown") return spoiledBy([path]);
    const node = wholeOf(open(path, host));
    return marked(via(text(node.file.text, pieceAt(node)), { kind: "file", label: node.file.path, node }), path.from);
  }),
  templatefile: rearranges(2, ([path, variables], host) =>
    marked(render(wholeOf(open(path, host)), variables, host), path.from),
  ),
  templatestring: rearranges(2, ([template, variables], host) => {
    const node = wholeOf({ path: "the template", bytes: Buffer.from(asText(template)), outside: true });
    return { ...render(node, variables, host), from: computedFrom([template, variables]) };
  }),
};
