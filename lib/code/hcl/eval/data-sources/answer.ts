import type { Json } from "../../../../base/json";
import type { Resource } from "../resource";
import { via } from "../values/provenance";
import {
  isMapping,
  isUncreated,
  mapping,
  outdated,
  spoiledBy,
  Undecidable,
  unknown,
  unknownIn,
  type Value,
} from "../values/value";
import { changedArgument } from "./changed-argument";
import { isFilledInPolicy, POLICY_DOCUMENT, policyAttributes } from "./policy-document";

const ARCHIVE_DIGEST = /^output_(?!path$|file_mode$)/;

/** What a reference to a data source gives. `remembered` is the value of `stored`, its object in the state. */
export function answerOf(source: Resource, address: string, stored: Json | undefined, remembered: Value): Value {
  const body = source.value;
  const entries = isMapping(remembered) ? [...remembered.entries] : [];
  const object = (all: [string, Value][]): Value => ({
    ...mapping("object", all),
    loose: true,
    lacking: `the state of ${address} lacks that attribute`,
  });

  if (source.type === POLICY_DOCUMENT && !unknownIn(body)) {
    try {
      const hop = { kind: "block", label: `data.${source.type}.${source.name}`, node: source.code } as const;
      const computed = policyAttributes(source, stored).map(([name, value]): [string, Value] => [
        name,
        via(value, hop),
      ]);
      return object([...entries, ...body.entries, ...computed]);
    } catch (error) {
      if (!(error instanceof Undecidable)) throw error;
    }
  }
  if (stored === undefined) return source.type === POLICY_DOCUMENT && unknownIn(body) ? spoiledBy([body]) : remembered;
  // A refresh that forgets a deleted resource reads the data source again, with a blank in that resource's place.
  if (isUncreated(unknownIn(body)?.reason)) return outdated(`a resource that ${address} refers to`, remembered);
  const changed = changedArgument(body, stored, source.type === POLICY_DOCUMENT ? isFilledInPolicy : undefined);
  if (changed) return outdated(`the ${changed.name} of ${address}`, remembered);
  if (source.type !== "archive_file") return remembered;
  // The files may have changed since, and the same files give other bytes on another machine.
  const digest = unknown(`${address} is packed during the run`);
  return object(entries.map(([name, value]) => [name, ARCHIVE_DIGEST.test(name) ? digest : value]));
}
