/** What ties a new resource in the root module to its parent: a reference, a provider and a region. */
import { type Printable, reference } from "../../../../code/hcl/edit/print";
import type { Evaluation } from "../../../../code/hcl/types";
import { text } from "../../../../drift/attributes";
import { moduleAddress, parseAddress } from "../../../../terraform/address";
import type { Stray, Style } from "./style";

export interface ParentLink {
  /** The parent's id, name or ARN, and the expression that gives it. */
  value: string;
  expression: Printable;
  /** Absent where the default one serves. */
  provider?: string;
  region?: string;
  warning?: string;
}

export function linkToParent(stray: Stray, { type, parent, importedAs }: Style, evaluation: Evaluation): ParentLink {
  const { instance, declared } = stray;
  const [, attribute] = parent;
  const value = importedAs?.(instance.attributes) ?? text(instance.attributes[attribute]);
  const name = declared.provider?.name ?? instance.provider.name;
  const provider = [name, instance.provider.alias].filter(Boolean).join(".");
  const hasRegion = declared.get(["region"]).status !== "unset";
  const place = {
    value,
    ...(provider !== type.split("_")[0] && { provider }),
    ...(hasRegion && { region: text(instance.attributes.region) }),
  };
  if (value !== instance.attributes[attribute]) {
    const warning = `An import spells the ${attribute} of ${declared.address} differently from its state, so it is written as a literal.`;
    return { ...place, expression: value, warning };
  }
  if (!declared.module) return { ...place, expression: reference(`${declared.address}.${attribute}`) };

  const call = moduleAddress(parseAddress(declared.address).module.slice(0, 1));
  const output = outputWith(value, call, [instance.type.split("_").at(-1)!, attribute], evaluation);
  if (output) return { ...place, expression: reference(output) };
  const warning = `${call} has no output that gives the ${attribute} of ${declared.address}, so it is written as a literal. Add an output to keep the two together.`;
  return { ...place, expression: value, warning };
}

/** Other things of the module may have the same name, so an output that is named after the parent comes first. */
function outputWith(value: string, call: string, words: string[], evaluation: Evaluation): string | undefined {
  const fit = (expression: string): number =>
    words.filter((word) => expression.slice(call.length).includes(word)).length;
  return (evaluation.namedTexts?.("") ?? [])
    .filter((one) => one.text === value && one.expression.startsWith(`${call}.`))
    .map(({ expression }) => expression)
    .sort((a, b) => fit(b) - fit(a) || a.length - b.length)[0];
}
