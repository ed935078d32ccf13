import { createScanner, parseTree, printParseErrorCode, type Node as JsonNode, type ParseError } from "jsonc-parser";
import { NOT_UTF8, stripBom } from "../../../base/text";
import { Cursor, MAX_NESTING } from "./cursor";
import { sourceError, staticString, type Block, type Body, type Expression, type SourceFile } from "./nodes";
import { parseNumber } from "./number";
import { parseBareTemplate } from "./parse-template";

/**
 * JSON does not tell a block from an attribute, so the language's own blocks are listed, with their label counts.
 * A provider's nested blocks stay objects.
 */
const RESOURCE_BLOCKS = { lifecycle: 0, dynamic: 1, provisioner: 1, connection: 0 };
const NESTED_BLOCKS: Record<string, Record<string, number>> = {
  "": {
    terraform: 0,
    locals: 0,
    moved: 0,
    import: 0,
    removed: 0,
    variable: 1,
    output: 1,
    module: 1,
    provider: 1,
    resource: 2,
    data: 2,
  },
  terraform: { backend: 1, cloud: 0, required_providers: 0 },
  backend: { workspaces: 0 },
  cloud: { workspaces: 0 },
  provider: { default_tags: 0, ignore_tags: 0, assume_role: 0, dynamic: 1 },
  resource: RESOURCE_BLOCKS,
  data: RESOURCE_BLOCKS,
  removed: RESOURCE_BLOCKS,
  dynamic: { content: 0 },
  content: { dynamic: 1 },
};

export function parseJsonBody(file: SourceFile, isModule: boolean): Body {
  const misread = file.text.indexOf("\uFFFD");
  if (misread >= 0) throw sourceError({ file, start: misread }, NOT_UTF8);
  const root = parseJson(file);
  if (root.type !== "object") throw sourceError(root, "Expected a JSON object.");
  return bodyOf(root, isModule ? "" : undefined);
}

/** Strings stay literal. */
export function parseJson(file: SourceFile): Expression {
  // A space in the BOM's place keeps the offsets.
  const text = stripBom(file.text).padStart(file.text.length);
  checkNesting(file, text);
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { disallowComments: true });
  if (root && !errors[0]) return expressionOf(file, root);
  const problem = errors[0] ? printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&") : "no value";
  throw sourceError({ file, start: errors[0]?.offset ?? 0 }, `This is not valid JSON: ${problem.toLowerCase()}.`);
}

function checkNesting(file: SourceFile, text: string): void {
  const scanner = createScanner(text, true);
  for (let depth = 0; scanner.getPosition() < text.length;) {
    scanner.scan();
    const start = scanner.getTokenOffset();
    if (text[start] === "]" || text[start] === "}") depth--;
    else if ((text[start] === "[" || text[start] === "{") && ++depth > MAX_NESTING) {
      throw sourceError(
        { file, start },
        `This is nested deeper than the limit of ${MAX_NESTING}. Flatten it.`,
        "limit",
      );
    }
  }
}

function expressionOf(file: SourceFile, json: JsonNode): Expression {
  const node = { file, start: json.offset, end: json.offset + json.length };
  const convert = ({ children = [] }: JsonNode) => children.map((child) => expressionOf(file, child));
  if (json.type === "array") return { type: "tuple", items: convert(json), ...node };
  if (json.type === "object") {
    const items = json.children!.map(convert).map(([key, value]) => ({ key: key!, value: value! }));
    return { type: "object", items, ...node };
  }
  const value = json.type === "number" ? parseNumber(file.text.slice(node.start, node.end)) : json.value;
  if (value === undefined) throw sourceError(node, "This number is out of range.");
  return { type: "literal", value, ...node };
}

function bodyOf(object: Expression, blockName: string | undefined): Body {
  const body: Body = { attributes: new Map(), blocks: [] };
  const nested = (blockName !== undefined && NESTED_BLOCKS[blockName]) || {};
  const isLiteral = blockName === undefined || blockName === "variable" || blockName === "backend";
  for (const { key, value } of object.type === "object" ? object.items : []) {
    const name = staticString(key)!;
    if (name === "//") continue;
    if (Object.hasOwn(nested, name)) body.blocks.push(...blocksOf(name, nested[name]!, [], value));
    else {
      const expression = isLiteral ? value : withTemplates(value);
      body.attributes.set(name, { name, value: expression, file: key.file, start: key.start, end: value.end });
    }
  }
  return body;
}

function blocksOf(name: string, labelCount: number, labels: string[], value: Expression): Block[] {
  if (value.type === "tuple") return value.items.flatMap((item) => blocksOf(name, labelCount, labels, item));
  if (value.type === "literal" && value.value === null) return [];
  if (value.type !== "object") throw sourceError(value, `Expected an object for the ${name} block.`);
  const { file, start, end } = value;
  if (labels.length === labelCount) return [{ type: "block", name, labels, ...bodyOf(value, name), file, start, end }];
  return value.items
    .filter(({ key }) => staticString(key) !== "//")
    .flatMap((item) => blocksOf(name, labelCount, [...labels, staticString(item.key)!], item.value));
}

function withTemplates(expression: Expression): Expression {
  if (expression.type === "tuple") return { ...expression, items: expression.items.map(withTemplates) };
  if (expression.type === "object") {
    const items = expression.items.map(({ key, value }) => ({ key: withTemplates(key), value: withTemplates(value) }));
    return { ...expression, items };
  }
  const text = staticString(expression);
  if (!text || !/[$%]\{/.test(text)) return expression;
  const template = parseBareTemplate(new Cursor(expression.file, text, expression));
  return template.type === "literal" ? { ...template, piece: false } : template;
}
