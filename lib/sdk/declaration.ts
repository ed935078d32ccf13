import type { CallSite } from "./call-site";

/** A Terraform type that can stand for a builder, with the sweep's field for each of the builder's methods. */
export interface Reader {
  type: string;
  fields: Record<string, string>;
  /** Brings a live value into the unit of the builder's method, where that is not the attribute's. */
  convert?: Record<string, (live: unknown) => number | undefined>;
  /** The name as the cloud spells it. */
  nameOf?(name: string): string;
  /** Where the name gives the id, nothing is listed. */
  idOf?(name: string): string;
}

export interface Declaration {
  site?: CallSite;
  fields: Map<string, { value: unknown; site?: CallSite }>;
  adoptedId?: string;
  /** Only for the built-in kinds. */
  builtIn?: { readers: Reader[]; region?: string };
}

/** A registered symbol, because a package of kinds may bring its own copy of this library. */
const DECLARATION = Symbol.for("suture-drift.declaration");

export function startDeclaration(builder: object, site: CallSite | undefined): void {
  Object.defineProperty(builder, DECLARATION, { value: { site, fields: new Map() } satisfies Declaration });
}

export function declarationOf(value: unknown): Declaration | undefined {
  return (value as { [DECLARATION]?: Declaration } | null | undefined)?.[DECLARATION];
}
