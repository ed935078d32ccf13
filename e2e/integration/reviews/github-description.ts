/** Holds the loopback GitHub, and what Suture sends to it, to GitHub's published OpenAPI description. */
import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import type { JsonReply, JsonRequest } from "../../../lib/sandbox/json-server";
import { GITHUB_OPENAPI } from "../../support/github-openapi";

const description = JSON.parse(readFileSync(GITHUB_OPENAPI, "utf8"));
const ajv = addFormats(new Ajv({ strict: false, logger: false, code: { optimize: false } }));

const SAMPLES = { uri: "https://example.com/", "date-time": "2026-01-01T00:00:00Z", email: "someone@example.com" };

function resolved(node: any): any {
  if (!node?.$ref) return node;
  const [, ...path] = node.$ref.split("/");
  return path.reduce((parent: any, key: string) => parent[key], description);
}

/** With references followed, and with no field allowed that the description does not name. */
const strict = new WeakMap<object, object>();
function strictly(node: any): any {
  const schema = resolved(node);
  if (strict.has(schema)) return strict.get(schema);
  const { properties, items, oneOf, anyOf, allOf, nullable, example: _example, discriminator: _by, ...rest } = schema;
  const choices = oneOf ?? anyOf;
  strict.set(schema, {
    ...rest,
    ...(nullable && rest.type && { nullable, ...(rest.enum && { enum: [...new Set([...rest.enum, null])] }) }),
    ...(items && { items: strictly(items) }),
    ...(allOf && { allOf: allOf.map(strictly) }),
    ...(choices && { anyOf: choices.map(strictly) }),
    ...(properties && {
      properties: Object.fromEntries(Object.entries(properties).map(([name, inner]) => [name, strictly(inner)])),
      additionalProperties: false,
    }),
  });
  return strict.get(schema);
}

/** The stand-in gives only the fields that Suture reads. This adds the others that GitHub always sends. */
function completed(schema: any, given?: any): any {
  if (given === null || (given === undefined && schema.nullable)) return null;
  if (schema.anyOf) return completed(schema.anyOf[0], given);
  if (schema.type === "array") return (given ?? []).map((item: unknown) => completed(schema.items, item));
  if (schema.type === "object") {
    const names = [...(schema.required ?? []), ...Object.keys(given ?? {})];
    return Object.fromEntries(names.map((name) => [name, completed(schema.properties?.[name] ?? {}, given?.[name])]));
  }
  return given ?? schema.enum?.[0] ?? { string: SAMPLES[schema.format] ?? "text", boolean: false }[schema.type] ?? 0;
}

function operationOf({ method, path }: JsonRequest) {
  const fits = (template: string) => new RegExp(`^/api/v3${template.replace(/\{.*?\}/g, "[^/]+")}$`).test(path);
  const template = Object.keys(description.paths).find(
    (each) => description.paths[each][method.toLowerCase()] && fits(each),
  );
  return template && description.paths[template][method.toLowerCase()];
}

/** For `startForge`. What breaks the description is added to `faults`. */
export function checkedAgainstGitHub(faults: string[]) {
  return (request: JsonRequest, reply: JsonReply): JsonReply => {
    const fault = (text: string) => faults.push(`${request.method} ${request.path}: ${text}`);
    const check = (what: string, schema: object, value: unknown) =>
      ajv.validate(schema, value) || fault(`${what}: ${JSON.stringify(ajv.errors)}`);
    const schemaOf = (part: unknown) => strictly(resolved(part).content["application/json"].schema);

    const operation = operationOf(request);
    if (!operation) return (fault("GitHub has no such operation"), reply);
    for (const [name, text] of request.query) {
      const parameter = operation.parameters?.map(resolved).find((each) => each.in === "query" && each.name === name);
      if (!parameter) fault(`it has no parameter ${name}`);
      else check(name, strictly(parameter.schema), parameter.schema.type === "integer" ? Number(text) : text);
    }
    if (operation.requestBody) check("the request", schemaOf(operation.requestBody), request.body);

    const { status = 200 } = reply;
    // The description leaves out errors that any call can get.
    if (status >= 400) return reply;
    if (!operation.responses[status]) return (fault(`it never answers ${status}`), reply);
    const schema = schemaOf(operation.responses[status]);
    const body = completed(schema, reply.body);
    check("the reply", schema, body);
    return { ...reply, body };
  };
}
