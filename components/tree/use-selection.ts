import { useUrlState } from "../data/use-url-state";
import type { Selection } from "./rows";

/** The chosen resource and field, kept in the URL. `account` and `stack` are filters, which older links used for this. */
export function useSelection(): [Selection | undefined, (selection: Selection | undefined) => void] {
  const [search, update] = useUrlState();
  const read = (name: string): string | undefined => search.get(name) ?? undefined;
  const selection = {
    account: read("inAccount") ?? read("account"),
    stackId: read("inStack") ?? read("stack"),
    module: read("module"),
    key: read("resource"),
    field: read("field"),
  };
  return [
    selection.stackId && selection.key ? selection : undefined,
    ({ account, stackId, module, key, field } = {}) =>
      update({ inAccount: account, inStack: stackId, module, resource: key, field, step: undefined }),
  ];
}
