/** The values that a configuration could set, as units that can be left out one at a time. */
import { isBlank, isObject, type Json, type JsonObject } from "../../../../base/json";
import { items } from "../../../../drift/attributes";
import type { BlockSchema } from "../../../../providers/types";
import { blockSchemaOf } from "../write/live-value";

/** One value of one argument, in every block of a list that has it, or all the blocks of one name. */
export interface Setting {
  /** Without indexes. */
  names: string[];
  value: Json;
  isBlock: boolean;
  isRequired: boolean;
  /** The cloud chooses it when the code does not. */
  isComputed: boolean;
  /** `false`, `0` or a block of those, which is how many providers read back what was never set. */
  isFaint: boolean;
}

const keyOf = (names: string[], value: Json): string => JSON.stringify([names, value]);

function isFaint(value: Json): boolean {
  return !value || (typeof value === "object" && Object.values(value).every(isFaint));
}

/** The settings of one resource, outermost first. */
export class Settings {
  private readonly byKey = new Map<string, Setting>();

  constructor(
    private readonly schema: BlockSchema,
    private readonly values: JsonObject,
  ) {
    this.config(new Set());
  }

  get all(): Setting[] {
    return [...this.byKey.values()];
  }

  config(without: ReadonlySet<Setting>): JsonObject {
    return this.body(this.schema, this.values, [], without);
  }

  private body(schema: BlockSchema, values: JsonObject, outer: string[], without: ReadonlySet<Setting>): JsonObject {
    const entries = Object.entries(values).flatMap(([name, value]): [string, Json][] => {
      const [attribute, inner, names] = [schema.attributes[name], blockSchemaOf(schema, name), [...outer, name]];
      const isRequired = Boolean(attribute?.required || schema.blocks[name]?.minItems);
      const isComputed = Boolean(attribute?.computed);
      if (value === null || (!attribute && !inner) || (isComputed && !attribute!.optional)) return [];
      if (!isRequired && (inner ? items(value).length === 0 : isBlank(value))) return [];
      const key = keyOf(names, value);
      const isZero = inner ? isFaint(value) : !value;
      if (!this.byKey.has(key))
        this.byKey.set(key, { names, value, isBlock: Boolean(inner), isRequired, isComputed, isFaint: isZero });
      if (without.has(this.byKey.get(key)!)) return [];
      if (!inner) return [[name, value]];
      const bodies = items(value).map((item) => (isObject(item) ? this.body(inner, item, names, without) : {}));
      return [[name, Array.isArray(value) ? bodies : bodies[0]!]];
    });
    return Object.fromEntries(entries);
  }
}
