import { z } from "zod";
import type { ZodOpenApiContentObject, ZodOpenApiOperationObject, ZodOpenApiPathsObject } from "zod-openapi";
import { leastRole } from "../access/roles";
import { type Endpoint, ENDPOINTS } from "./endpoints";

const errorSchema = z
  .object({
    error: z.object({
      code: z.string(),
      message: z.string(),
      fields: z
        .array(z.object({ path: z.string(), message: z.string() }))
        .optional()
        .describe("What is wrong with each field of the input."),
    }),
  })
  .meta({ id: "Error" });
const asJson = (schema: z.ZodType): ZodOpenApiContentObject => ({ "application/json": { schema } });

function fieldsOf(input: z.ZodType): [string, z.ZodType][] {
  if (input instanceof z.ZodPipe) return fieldsOf(input.in as z.ZodType);
  return Object.entries((input as z.ZodObject).shape);
}

function describe({ method, path, summary, operation, output, status }: Endpoint): ZodOpenApiOperationObject {
  const fields = fieldsOf(operation.input);
  const inPath = ([name]: [string, unknown]): boolean => path.includes(`{${name}}`);
  const others = fields.filter((field) => !inPath(field));
  const rest = z.object(Object.fromEntries(others));
  const content = output === "download" ? { "*/*": { schema: z.string() } } : output && asJson(output);
  return {
    summary,
    description: `Needs the ${leastRole(operation.permission)} role.`,
    tags: [path.split("/")[1]!],
    requestParams: {
      path: z.object(Object.fromEntries(fields.filter(inPath))),
      ...(method === "GET" && { query: rest }),
    },
    ...(method !== "GET" && others.length > 0 && { requestBody: { required: true, content: asJson(rest) } }),
    responses: {
      [output ? (status ?? 200) : 204]: { description: "Success", content },
      default: { description: "What went wrong, and how to fix it", content: asJson(errorSchema) },
    },
  };
}

/** Made from the schemas that the operations parse their input with. */
export async function openApiDocument(): Promise<object> {
  const { createDocument } = await import("zod-openapi");
  const paths: ZodOpenApiPathsObject = {};
  for (const endpoint of ENDPOINTS) {
    const path = `/api/v1${endpoint.path}`;
    paths[path] = { ...paths[path], [endpoint.method.toLowerCase()]: describe(endpoint) };
  }
  return createDocument(
    {
      openapi: "3.1.0",
      info: { title: "Suture", version: "1" },
      security: [{ token: [] }],
      paths,
      components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
    },
    {
      allowEmptySchema: { custom: true, pipe: true, transform: true },
      override({ zodSchema, jsonSchema }) {
        if (zodSchema._zod.def.type === "date") jsonSchema.format = "date-time";
      },
    },
  );
}
