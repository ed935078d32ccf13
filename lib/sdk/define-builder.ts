import { BaseBuilder } from "./builder";
import { declarationOf, type Reader } from "./declaration";
import type { Where } from "./types";

/** Each field is a method that returns the builder. A switch is on when called with no argument. */
export type Builder<Fields> = BaseBuilder & {
  [Name in keyof Fields]: Fields[Name] extends boolean
    ? (value?: boolean) => Builder<Fields>
    : (value: Fields[Name]) => Builder<Fields>;
};

type ReaderOf<Fields> = Reader & { fields: Record<keyof Fields, string> };

const SWITCHES = ["public", "publicAccess"];

/** The stack reads the built-in kinds itself, so that they share one listing for each account. */
export function defineBuilder<Fields = object>(
  ...readers: ReaderOf<Fields>[]
): (name: string, where?: Where) => Builder<Fields> {
  class BuiltIn extends BaseBuilder {
    static {
      for (const field of Object.keys(readers[0]!.fields)) {
        const method = function (this: BuiltIn, ...args: unknown[]) {
          return this.declare(field, args.length === 0 && SWITCHES.includes(field) ? true : args[0]);
        };
        Object.defineProperty(this.prototype, field, { value: method });
      }
    }

    discover(): never {
      throw new TypeError("A built-in resource is read by its stack. Call diff() on the stack.");
    }
  }
  return (name, where) => {
    const builder = new BuiltIn(name);
    declarationOf(builder)!.builtIn = { readers, region: where?.region };
    return builder as unknown as Builder<Fields>;
  };
}
