import { declarationOf, startDeclaration } from "./declaration";
import { callSite } from "./call-site";
import type { FieldDiff } from "./types";

/** One resource of a stack. Extend it to add a kind: `Existing` is whatever `discover` finds. */
export abstract class BaseBuilder<Existing = unknown> {
  constructor(readonly name: string) {
    if (typeof name !== "string" || name.trim() === "") throw new TypeError("A resource needs its name, as a string.");
    startDeclaration(this, callSite(new.target));
  }

  /** Resolves to null or undefined when the resource is surely absent. Throw when you cannot tell. */
  abstract discover(): Promise<Existing | null | undefined> | Existing | null | undefined;

  /** The fields that differ. Without it, the resource is in sync as long as it exists. */
  getDiff?(existing: Existing): FieldDiff[] | Promise<FieldDiff[]>;

  /** Marks a resource that is being brought in, and is not expected to match yet. */
  adoptId(id: string | number): this {
    declarationOf(this)!.adoptedId = String(id);
    return this;
  }

  /** Call it from a field's method. It keeps the value, and the caller's line for `suture scan`. */
  protected declare(field: string, value: unknown): this {
    const { fields } = declarationOf(this)!;
    if (value === undefined) fields.delete(field);
    else fields.set(field, { value, site: callSite(this.declare, 1) });
    return this;
  }

  /** What `declare` was given; undefined when the stack leaves the field out. */
  protected declared(field: string): unknown {
    return declarationOf(this)!.fields.get(field)?.value;
  }
}
