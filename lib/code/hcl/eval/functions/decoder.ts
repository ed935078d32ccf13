import type { SourceFile } from "../../syntax/nodes";
import type { HclFunction, Host } from "../expressions/scope";
import { asText } from "../values/convert";
import { elementOf, literalOf } from "../values/provenance";
import { computedFrom, isMapping, isSequence, mapping, sequence, spoiledBy, type Value } from "../values/value";
import { raw } from "./define";

/** A function that reads a document. When the text is a whole file, its values keep their lines in that file. */
export function decodes(decode: (file: SourceFile, host: Host) => Value): HclFunction {
  return raw(1, ([source], host) => {
    if (source.kind === "unknown") return spoiledBy([source]);
    const text = asText(source);
    const node = literalOf(source.from);
    if (node?.start === 0 && node.end === node.file.text.length && node.file.text.normalize("NFC") === text) {
      return elementOf(source, decode(node.file, host));
    }
    const from = computedFrom([source]);
    const rooted = (value: Value): Value => {
      if (isSequence(value)) return sequence(value.kind, value.items.map(rooted), from);
      if (value.kind === "unknown" && value.partial)
        return { ...value, from, partial: new Map([...value.partial].map(([key, entry]) => [key, rooted(entry)])) };
      if (!isMapping(value)) return { ...value, from };
      return mapping(
        value.kind,
        [...value.entries].map(([key, entry]) => [key, rooted(entry)]),
        from,
      );
    };
    return rooted(decode({ path: "text", text, outside: true, isJson: false }, host));
  });
}
