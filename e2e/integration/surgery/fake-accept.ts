import { expect } from "vitest";
import { openLocalCode } from "../../../lib/stack/local/code";
import type { Planning } from "../../../lib/surgery/plan/planning";
import type { CodeOperation } from "../../../lib/surgery/plan/schema";
import { draftAccept } from "../../../lib/surgery/remedies/code/accept";
import { applySplices } from "../../../lib/surgery/remedies/code/change";
import { tempRepository } from "../../support/folders";
import { fakeSession, stateOf } from "../scan/fake-stack";

/** Accepts the first resource of the state, whose name is `it`, in the root `app`. No provider runs. */
export async function acceptOnFakeCloud(
  files: Record<string, string>,
  state: Parameters<typeof stateOf>[0],
  live: object,
  { fields = undefined as string[] | undefined, id = "it" } = {},
) {
  const { path } = await tempRepository(files);
  const stack = {
    name: "app",
    code: () => openLocalCode(`${path}/app`),
    connect: () => async () => ({ session: fakeSession({ [id]: { id, ...live } }), region: "eu-west-1" }),
    neighbours: async () => [],
    branchTarget: async () => ({}),
  };
  const planning = { id: "plan", stack, state: stateOf(state) } as unknown as Planning;
  const draft = await draftAccept(planning, [{ target: Object.keys(state)[0]!, fields }]);
  const edited = (draft.operation as CodeOperation).files.map(({ path, splices }) => [
    path,
    applySplices(files[path] ?? "", splices),
  ]);
  expect(draft.warnings.at(-1)).toContain("only the evaluation of the edited code was checked");
  return { ...draft, planning, warnings: draft.warnings.slice(0, -1), edited: Object.fromEntries(edited) };
}
