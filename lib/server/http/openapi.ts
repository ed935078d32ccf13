import { z } from "zod";
import { leastRole } from "../access/roles";
import { type Endpoint, ENDPOINTS } from "./endpoints";

type Schema = z.core.JSONSchema.BaseSchema;

const errorSchema = z.object({
  error: z.object({
    code: z.string(),
    message: z.string(),
    fields: z
      .array(z.object({ path: z.string(), message: z.string() }))
      .optional()
      .describe("What is wrong with each field of the input."),
  }),
});
const asJson = (schema: Schema): object => ({ "application/json": { schema } });

/** A recursive schema refers to its parts from the document's root, so they move to `shared`. */
function schemaOf(schema: z.ZodType, io: "input" | "output", shared: Record<string, unknown>): Schema {
  const converted = z.toJSONSchema(schema, {
    io,
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      if (zodSchema._zod.def.type === "date") Object.assign(jsonSchema, { type: "string", format: "date-time" });
    },
  });
  const prefix = `Part${Object.keys(shared).length}`;
  const {
    $schema: _dialect,
    $defs = {},
    ...rest
  } = JSON.parse(JSON.stringify(converted).replaceAll('"#/$defs/', `"#/components/schemas/${prefix}`)) as Schema;
  for (const [name, part] of Object.entries($defs)) shared[prefix + name] = part;
  return rest;
}

function describe(
  { method, path, summary, operation, output, status }: Endpoint,
  shared: Record<string, unknown>,
): object {
  const { properties = {}, required = [] } = schemaOf(operation.input, "input", shared);
  const inPath = (name: string): boolean => path.includes(`{${name}}`);
  const entries = Object.entries(properties);
  const inBody = method === "GET" ? [] : entries.filter(([name]) => !inPath(name));
  const body: Schema = {
    type: "object",
    properties: Object.fromEntries(inBody),
    required: required.filter((name) => !inPath(name)),
  };
  const content =
    output === "download"
      ? { "*/*": { schema: { type: "string" } } }
      : output && asJson(schemaOf(output, "output", shared));
  return {
    summary,
    description: `Needs the ${leastRole(operation.permission)} role.`,
    tags: [path.split("/")[1]],
    parameters: entries
      .filter(([name]) => method === "GET" || inPath(name))
      .map(([name, schema]) => ({
        name,
        in: inPath(name) ? "path" : "query",
        required: required.includes(name),
        schema,
      })),
    requestBody: inBody.length > 0 ? { required: true, content: asJson(body) } : undefined,
    responses: {
      [output ? (status ?? 200) : 204]: { description: "Success", content },
      default: {
        description: "What went wrong, and how to fix it",
        content: asJson({ $ref: "#/components/schemas/Error" }),
      },
    },
  };
}

/** Made from the schemas that the operations parse their input with. */
export function openApiDocument(): object {
  const schemas: Record<string, unknown> = { Error: schemaOf(errorSchema, "output", {}) };
  const paths: Record<string, Record<string, object>> = {};
  for (const endpoint of ENDPOINTS) {
    (paths[`/api/v1${endpoint.path}`] ??= {})[endpoint.method.toLowerCase()] = describe(endpoint, schemas);
  }
  return {
    openapi: "3.1.0",
    info: { title: "Suture", version: "1" },
    security: [{ token: [] }],
    paths,
    components: { schemas, securitySchemes: { token: { type: "http", scheme: "bearer" } } },
  };
}
