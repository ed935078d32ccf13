import { useUrlState } from "../data/use-url-state";
import type { Selection } from "./rows";

/** The chosen resource and field, kept in the URL. */
export function useSelection(): [Selection | undefined, (selection: Selection | undefined) => void] {
  const [search, update] = useUrlState();
  const read = (name: string): string | undefined => search.get(name) ?? undefined;
  const selection = {
    account: read("account"),
    stackId: read("stack"),
    module: read("module"),
    key: read("resource"),
    field: read("field"),
  };
  return [
    selection.stackId && selection.key ? selection : undefined,
    ({ account, stackId, module, key, field } = {}) =>
      update({ account, stack: stackId, module, resource: key, field, step: undefined }),
  ];
}
