import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Unreachable } from "../../base/unreachable";
import { UserError } from "../../base/user-error";
import type { Draft, SurgeryRequest } from "./schema";
import { draftWhatCan } from "./what-can";

const FIELDS = ["password", "size", "tags.Team"];
const request: SurgeryRequest = {
  kind: "accept",
  targets: ["a", "b", "c"].map((target) => ({ target, fields: FIELDS })),
};
const pairsOf = ({ targets }: SurgeryRequest) =>
  targets.flatMap(({ target, fields }) => fields!.map((field) => `${target} ${field}`));
const ALL = pairsOf(request);

test("just the fields that are refused are left out, and the last draft made is of the rest", async () => {
  const property = fc.asyncProperty(fc.subarray(ALL, { maxLength: ALL.length - 1 }), async (refused) => {
    let last;
    const drafted = await draftWhatCan(request, async (part) => {
      last = part;
      const fault = pairsOf(part).find((pair) => refused.includes(pair));
      if (fault) throw new UserError(`${fault} is secret.`);
      return {} as Draft;
    });
    expect(drafted.leftOut?.map(({ target, field, why }) => [`${target} ${field}`, why]) ?? []).toEqual(
      refused.map((pair) => [pair, `${pair} is secret.`]),
    );
    expect(pairsOf(drafted.request!)).toEqual(ALL.filter((pair) => !refused.includes(pair)));
    expect(last).toEqual(drafted.request);
  });
  await fc.assert(property, { seed: 1 });
});

test("with nothing left it is refused, and an outage is not blamed on each resource in turn", async () => {
  const refuse = () => Promise.reject(new UserError("It has no repository."));
  await expect(draftWhatCan(request, refuse)).rejects.toThrow(/^It has no repository\.$/);
  const outage = vi.fn().mockRejectedValue(new Unreachable("Cannot reach it.", true));
  await expect(draftWhatCan(request, outage)).rejects.toThrow("Cannot reach it.");
  expect(outage).toHaveBeenCalledOnce();
});
