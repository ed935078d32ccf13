import type { Json } from "../../base/json";
import { blockAddress, instanceAddress, moduleAddress, parseAddress, ROOT_MODULE } from "../../terraform/address";
import { markedPaths, type Plan, priorResources } from "../../terraform/plan-json";
import type { State, StateInstance } from "../../terraform/state";

/** The stored state, as far as a plan shows it: the refreshed one with the drift undone. It has no provider aliases. */
export function storedStateOf(plan: Plan): State {
  const state: State = {
    terraformVersion: plan.terraform_version,
    serial: 0,
    lineage: "",
    outputs: {},
    instances: new Map(),
    deposed: [],
  };
  const changes = plan.resource_changes.filter(({ deposed }) => !deposed);
  const movedFrom = new Map([...changes, ...plan.resource_drift].map((it) => [it.address, it.previous_address]));
  const imported = new Set(changes.filter(({ change }) => change.importing).map(({ address }) => address));

  function add(resource: { address: string; provider_name: string }, values?: Record<string, Json>, mask?: Json): void {
    if (!values || imported.has(resource.address)) return;
    const parts = parseAddress(movedFrom.get(resource.address) ?? resource.address);
    const source = resource.provider_name;
    const instance: StateInstance = {
      ...parts,
      address: instanceAddress(parts),
      block: blockAddress(parts),
      module: moduleAddress(parts.module),
      provider: { id: source, source, name: source.split("/").at(-1)!, module: ROOT_MODULE },
      tainted: false,
      schemaVersion: 0,
      attributes: values,
      sensitivePaths: markedPaths(mask),
      dependencies: [],
    };
    state.instances.set(instance.address, instance);
  }

  for (const resource of priorResources(plan)) add(resource, resource.values, resource.sensitive_values);
  for (const drift of plan.resource_drift) {
    if (!drift.deposed) add(drift, drift.change.before, drift.change.before_sensitive);
  }
  return state;
}

/** The values of the plan's sensitive variables. */
export function secretVariables({ variables, configuration }: Plan): Json[] {
  const declared = configuration?.root_module.variables ?? {};
  return Object.entries(variables).flatMap(([name, { value }]) => (declared[name]?.sensitive ? [value ?? null] : []));
}
