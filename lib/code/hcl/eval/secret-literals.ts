import { isSecretAttribute, isSecretName } from "../../../secrets/secret-names";
import { rangeOf, type Expression, type Node } from "../syntax/nodes";
import type { SecretLiteral, ValuePath } from "../types";
import type { Pass } from "./pass";
import { findProvider } from "./resource";
import { hopsOf, suppliesOf } from "./trace";
import { deepMarks, visitValues, type Value } from "./values/value";

/** `named` are secrets, `carried` lie in an attribute that may hold one, and `tainted` are made from one. */
function secretValuesOf(pass: Pass): Record<"named" | "carried" | "tainted", Value[]> {
  const named: Value[] = [];
  const carried: Value[] = [];
  const tainted: Value[] = [];
  const gather = (type: string, body: Value, start: ValuePath = []) =>
    visitValues(body, start, (value, path) => {
      if (value.from.sensitive) tainted.push(value);
      if (value.kind === "bool" || !isSecretAttribute(type, path)) return;
      (isSecretName(String(path.at(-1))) ? named : carried).push(value);
    });

  for (const { type, value } of pass.possibleResources()) gather(type, value);
  for (const instance of pass.modules) {
    const { variables, locals, providers, outputs } = instance.loaded.module;
    for (const name of variables.keys()) gather("", instance.variable(name), [name]);
    for (const name of locals.keys()) if (isSecretName(name)) gather("", instance.local(name), [name]);
    for (const [name, { attributes }] of outputs) {
      if (attributes.has("sensitive") && attributes.has("value")) instance.output(name);
    }
    for (const key of providers.keys()) {
      const provider = findProvider(instance, key);
      if (provider) gather("", provider.value);
    }
  }
  named.push(...pass.root.host.run.secrets);
  return { named, carried, tainted };
}

export function secretInputsOf(pass: Pass): Set<string> {
  const { root } = pass;
  const sensitive = [...root.loaded.module.variables.keys()].filter(
    (name) => isSecretName(name) || deepMarks(root.variable(name)).sensitive,
  );
  const hops = secretValuesOf(pass).named.flatMap((value) => suppliesOf(value).flatMap((supply) => supply.hops));
  const given = hops.filter(({ kind }) => kind === "stack-variable").map(({ label }) => label);
  return new Set([...sensitive.map((name) => `var.${name}`), ...given]);
}

export function secretLiteralsOf(pass: Pass): SecretLiteral[] {
  const { named, carried, tainted } = secretValuesOf(pass);
  const found = new Map<Node, boolean>();
  for (const values of [carried, named]) {
    for (const { node, hops, verbatim } of values.flatMap((value) => suppliesOf(value))) {
      const isLiteral = node && !hops.some((hop) => hop.node === node && hop.kind === "module-call");
      if (isLiteral) found.set(node, !!found.get(node) || (values === named && verbatim));
    }
  }
  // Where a reference passes a secret on today, an older version of the file may hold the secret itself.
  for (const { node } of [...named, ...carried, ...tainted].flatMap(({ from }) => hopsOf(from))) {
    const expression = node && !node.file.outside && "value" in node && (node.value as Expression);
    if (expression && expression.type === "attribute") found.set(expression, false);
  }
  return [...found].map(([node, isSecretItself]) => ({ ...rangeOf(node), isSecretItself }));
}
