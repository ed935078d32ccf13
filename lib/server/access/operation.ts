import { z } from "zod";
import { UserError } from "../../base/user-error";
import { plainWords, Refusal } from "./refusal";
import { type Actor, can, leastRole, type Permission } from "./roles";

/**
 * A use case. Calling it checks that the actor holds `permission` somewhere and parses the input; one that concerns
 * particular stacks must also call `requireStack` or filter by `allowedStacks`.
 */
export interface Operation<Kind extends "query" | "action" = "query" | "action", Input = never, Output = unknown> {
  (actor: Actor | undefined, input: Input): Promise<Output>;
  kind: Kind;
  permission: Permission;
  input: z.ZodType;
}

function define<Kind extends "query" | "action">(kind: Kind) {
  return <Schema extends z.ZodType, Output>(
    permission: Permission,
    schema: Schema,
    run: (actor: Actor, input: z.output<Schema>) => Promise<Output>,
  ): Operation<Kind, z.input<Schema>, Output> => {
    const call = async (actor: Actor | undefined, input: z.input<Schema>): Promise<Output> => {
      if (!actor) throw new UserError("Sign in, or send an API token, to continue.", "unauthenticated");
      if (!can(actor, permission)) {
        throw new UserError(`This needs the ${leastRole(permission)} role. Ask an admin.`, "forbidden");
      }
      return run(actor, parseInput(schema, input));
    };
    return Object.assign(call, { kind, permission, input: schema });
  };
}

/** Reads only; reachable by GET. */
export const query = define("query");
/** May change something; reachable through the server action. */
export const action = define("action");

const PROBLEMS_TOLD = 3;
const PROBLEMS_LISTED = 100;

/** `within` is where `input` lies in the operation's input. */
export function parseInput<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  ...within: string[]
): z.output<Schema> {
  if (holdsNul(input, 0)) throw new UserError("The input holds a NUL character. Remove it and try again.");
  const parsed = schema.safeParse(input, { error: plainWords });
  if (parsed.success) return parsed.data;
  const fields = parsed.error.issues
    .slice(0, PROBLEMS_LISTED)
    .map(({ path, message }) => ({ path: [...within, ...path].join("."), message }));
  const told = fields.slice(0, PROBLEMS_TOLD).map(({ path, message }) => (path ? `${path}: ${message}` : message));
  throw new Refusal(told.join("; "), "invalid", { fields }, { cause: parsed.error });
}

const MAX_DEPTH = 100;

/** PostgreSQL cannot store one. */
function holdsNul(value: unknown, depth: number): boolean {
  if (depth > MAX_DEPTH) throw new UserError(`The input nests more than ${MAX_DEPTH} levels deep.`, "limit");
  if (typeof value === "string") return value.includes("\0");
  return typeof value === "object" && value !== null && Object.values(value).some((item) => holdsNul(item, depth + 1));
}

export const id = z.string().min(1).max(100);
export const byId = z.object({ id });
export const nothing = z.object({});
export const name = z.string().trim().min(1, "Give it a name.").max(200);
/** For an edit that the server may warn about first. */
export const confirmed = z.boolean().default(false);
export const paging = {
  offset: z.coerce.number<number>().int().min(0).default(0),
  limit: z.coerce.number<number>().int().min(1).max(200).default(50),
};

export interface Page<Item> {
  items: Item[];
  total: number;
}
