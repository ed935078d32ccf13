import { isScalar, parseAllDocuments, visit } from "yaml";
import { MASK } from "../report/types";
import { redactCredentials } from "../secrets/redact-text";
import { isSecretName } from "../secrets/secret-names";

/** `${{ secrets.X }}`, `$X` and the like say where a secret is kept, not what it is. */
const REFERENCE = /^["']?(\$\{\{[^}']*\}\}|\$\{?\w+\}?|inherit|read|write|none|true|false|null)?["']?$/;
const WORD = String.raw`"[^"]*"|'[^']*'|\$\{\{.*?\}\}|[^\s"']+`;
const ASSIGNMENT = new RegExp(String.raw`(?<![\w.-])((?:-var[ =]+["']?)?[\w.-]{1,100})=(?=(${WORD}))`, "g");
const FLAG = new RegExp(String.raw`(?<!\S)(--?[\w-]{1,100}) +(?=(${WORD}))`, "g");
const KEY = /(?<![\w.-])([\w.-]{1,100})["']?: +(?=("[^"\n]*"|'[^'\n]*'|(?:\$\{\{.*?\}\}|[^\n"'])+))/g;
const SETTLED =
  /((?<=[:=] ?["']?)(?:\$\{\{[^}']*\}\}|\$\{?\w+\}?|inherit|read|write|none|true|false|\(sensitive\)|[{[|>])(?=[\s"',]|$))/;

function holdsSecret(name: string): boolean {
  return /^(TF_VAR_|-var[ =]|creds$|-[pu]$)/.test(name) || isSecretName(name) || /_(KEY|PAT)$/.test(name);
}

/** Masks what may be a secret in a CI file or a script, and keeps every line's number. */
export function redactCiFile(file: string, text: string): string {
  const spans = /\.ya?ml$/.test(file) ? yamlSpans(text) : [];
  for (const pattern of [ASSIGNMENT, FLAG, KEY]) {
    for (const { 0: lead, 1: name = "", 2: value = "", index } of text.matchAll(pattern)) {
      const start = index + lead.length;
      const isStructure = pattern === KEY && /^[{[|>]/.test(value);
      if (holdsSecret(name) && !isStructure && !REFERENCE.test(value.trim()))
        spans.push([start, start + value.trimEnd().length]);
    }
  }

  let [redacted, at] = ["", 0];
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (end <= at) continue;
    redacted +=
      (start >= at ? text.slice(at, start) + MASK : "") + text.slice(Math.max(start, at), end).replace(/[^\r\n]/g, "");
    at = end;
  }
  // What is left of `name: value` is known to be a reference, which the general rules would mask as well.
  const parts = (redacted + text.slice(at)).split(SETTLED);
  return parts.map((part, index) => (index % 2 ? part : redactCredentials(part))).join("");
}

/** Every scalar under a secret's name, however many lines it takes, and those that such a name refers to by alias. */
function yamlSpans(text: string): [number, number][] {
  const spans: [number, number][] = [];
  for (const document of parseAllDocuments(text, { prettyErrors: false, uniqueKeys: false })) {
    const hide = (node: unknown) => {
      if (isScalar(node) && node.range && !REFERENCE.test(String(node.value).trim()))
        spans.push([node.range[0], node.range[1]]);
    };
    const anchors = new Map<string, unknown>();
    const isUnderSecret = (path: readonly unknown[]) =>
      path.some((step) => {
        const { key } = step as { key?: unknown };
        return isScalar(key) && key.value !== "id_tokens" && holdsSecret(String(key.value));
      });
    visit(document, {
      Scalar(role, node, path) {
        if (node.anchor) anchors.set(node.anchor, node);
        // The name of a job, such as `rotate-secrets`, says nothing of its steps.
        if (role !== "key" && isUnderSecret(path.slice(-3))) hide(node);
      },
      Alias: (_, node, path) => void (isUnderSecret(path.slice(-1)) && hide(anchors.get(node.source))),
    });
  }
  return spans;
}
