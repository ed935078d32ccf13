import { segmentsOf } from "../../code/hcl/eval/moves";
import type { DeclaredResource, Evaluation, ValuePath } from "../../code/hcl/types";
import { ANYTHING, argumentName, PROVIDERS } from "./names";

/** The evaluation, adding to `names` the resources and arguments that it is asked about. */
export function notingNames(evaluation: Evaluation, names: string[]): Evaluation {
  const find: Evaluation["find"] = (address) => {
    names.push(...segmentsOf(address).map(({ name }) => name));
    const presence = evaluation.find(address);
    if (!("resource" in presence) || !presence.resource) return presence;
    return { ...presence, resource: notingArguments(presence.resource, names) };
  };
  return new Proxy(evaluation, {
    get(_, key: keyof Evaluation) {
      if (key === "find") return find;
      // The tree notes what is read of it. Nothing is known of what the other members depend on.
      if (key !== "tree") names.push(ANYTHING);
      return evaluation[key];
    },
  });
}

function notingArguments(resource: DeclaredResource, names: string[]): DeclaredResource {
  const { address, type, name, module, block, preventDestroy } = resource;
  const noted = (path: ValuePath): ValuePath => {
    names.push(argumentName(`${type}.${name}`, path[0]));
    return path;
  };
  return {
    ...{ address, type, name, module, block, preventDestroy },
    get: (path) => resource.get(noted(path)),
    keys: (path) => resource.keys(noted(path)),
    trace: (path) => resource.trace(noted(path)),
    ignores: (path) => resource.ignores(path),
    get provider() {
      names.push(PROVIDERS);
      return resource.provider;
    },
  };
}
