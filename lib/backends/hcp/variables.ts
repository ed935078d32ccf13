import { FLAG_VARIABLES } from "../../code/hcl/eval/variables/flags";
import type { VariableSource } from "../../code/hcl/types";
import type { BackendOf } from "../config";
import type { StateSource } from "../contract";
import { HcpApi, type HcpResource } from "./api";

interface Variable {
  key: string;
  value: string | null;
  sensitive: boolean;
  category: "terraform" | "env";
  hcl: boolean;
}

type VariableSet = HcpResource<{ name: string; global?: boolean; priority?: boolean }>;

/** What HCP Terraform gives a run of this workspace, weakest first. Nothing for any other backend. */
export async function hcpVariables({ backend, location }: StateSource): Promise<VariableSource[]> {
  if (location.type !== "hcp" || backend.config.type !== "hcp") return [];
  const api = new HcpApi(backend as BackendOf<"hcp">);
  const { id } = await api.workspace(location.name);
  const action = `read the variables of ${location.name}`;
  const read = async (path: string, label: string) =>
    (await api.list<Variable>(path, action)).map(({ attributes }) => ({ ...attributes, label }));
  const sets = await api.list<VariableSet["attributes"]>(`workspaces/${id}/varsets`, action);
  // Ordinary sets yield to narrower ones and to the workspace; priority sets beat the workspace, the widest first.
  const rank = ({ attributes, relationships }: VariableSet) => {
    const workspaces = (relationships?.workspaces?.data ?? []) as { id: string }[];
    const width = attributes.global ? 3 : workspaces.some((each) => each.id === id) ? 1 : 2;
    return attributes.priority ? width : -width;
  };
  sets.sort((a, b) => rank(a) - rank(b) || (a.attributes.name < b.attributes.name ? 1 : -1));
  const readSets = (some: VariableSet[]) =>
    Promise.all(some.map((set) => read(`varsets/${set.id}/relationships/vars`, `variable set ${set.attributes.name}`)));
  const variables = [
    ...(await readSets(sets.filter((set) => rank(set) < 0))),
    await read(`workspaces/${id}/vars`, `workspace ${location.name}`),
    ...(await readSets(sets.filter((set) => rank(set) > 0))),
  ].flat();

  const isInput = ({ key, sensitive }: Variable) =>
    key.startsWith("TF_VAR_") || (FLAG_VARIABLES.includes(key) && !sensitive);
  const fromEnvironment = variables.filter((variable) => variable.category === "env" && isInput(variable));
  return [...fromEnvironment, ...variables.filter(({ category }) => category === "terraform")].map(
    ({ key, value, sensitive, category, hcl, label }): VariableSource => {
      const name = category === "env" ? key.slice("TF_VAR_".length) : key;
      if (sensitive || value === null)
        return { kind: "unknown", name, reason: `var.${name} is sensitive in HCP Terraform.` };
      return category === "env"
        ? { kind: "environment", env: { [key]: value } }
        : { kind: "value", name, value, hcl, label };
    },
  );
}
