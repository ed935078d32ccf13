/** The only two edits that Suture makes to a state. Every byte outside the target and the serial stays as it was. */
import { UserError } from "../base/user-error";
import {
  instanceAddress,
  parseModuleAddress,
  type InstanceAddress,
  type InstanceKey,
  type ResourceMode,
} from "./address";
import { members, skipSpace, type Member, type Span } from "./json-scan";

interface Splice extends Span {
  text: Buffer;
}

interface List extends Span {
  items: Member[];
}

interface Resource extends Span {
  /** With its module's keys, and no key of its own. */
  address: string;
  fields: Member[];
  addressOf(instance: Member): InstanceAddress;
}

/** Drops the current and deposed objects at the address, and their resource if it has no others. `state` must parse. */
export function removeInstance(state: Buffer, address: InstanceAddress): Buffer {
  const { serial, list, resources } = outline(state);
  const resource = resourceHolding(state, resources, address);
  const instances = listIn(state, resource.fields, "instances");
  const isOther = (instance: Member) => resource.addressOf(instance) !== address;
  const removal = instances.items.some(isOther)
    ? keepOnly(state, instances, isOther)
    : keepOnly(state, list, (item) => item.start !== resource.start);
  return applySplices(state, [serial, removal]);
}

/** Copies the objects at the address from an earlier state into this one, which must lack them. */
export function restoreInstance(state: Buffer, earlier: Buffer, address: InstanceAddress): Buffer {
  const now = outline(state);
  const then = outline(earlier);
  const source = resourceHolding(earlier, then.resources, address);
  const siblings = listIn(earlier, source.fields, "instances");
  const isTarget = (instance: Member) => source.addressOf(instance) === address;
  const existing = now.resources.find((resource) => resource.address === source.address);
  if (!existing) {
    const pruned = keepOnly(earlier, siblings, isTarget);
    const text = Buffer.concat([
      earlier.subarray(source.start, pruned.start),
      pruned.text,
      earlier.subarray(pruned.end, source.end),
    ]);
    const followers = new Set(then.resources.slice(then.resources.indexOf(source)).map((each) => each.address));
    const index = now.resources.findIndex((resource) => followers.has(resource.address));
    return applySplices(state, [now.serial, insert(now.list, index, [text], paddingOf(earlier, then.list))]);
  }
  const instances = listIn(state, existing.fields, "instances");
  const followers = new Set(siblings.items.slice(siblings.items.findIndex(isTarget)).map(source.addressOf));
  const index = instances.items.findIndex((instance) => followers.has(existing.addressOf(instance)));
  const texts = siblings.items.filter(isTarget).map(({ start, end }) => earlier.subarray(start, end));
  return applySplices(state, [now.serial, insert(instances, index, texts, paddingOf(earlier, siblings))]);
}

function outline(bytes: Buffer): { serial: Splice; list: List; resources: Resource[] } {
  const top = members(bytes, bytes.indexOf("{"));
  const serial = fieldOf(top, "serial")!;
  const next = Buffer.from(String(valueOf<number>(bytes, top, "serial")! + 1));
  const list = listIn(bytes, top, "resources");
  const resources = list.items.map(({ start, end }): Resource => {
    const fields = members(bytes, start);
    const parts = {
      module: parseModuleAddress(valueOf<string>(bytes, fields, "module") ?? ""),
      mode: valueOf<ResourceMode>(bytes, fields, "mode")!,
      type: valueOf<string>(bytes, fields, "type")!,
      name: valueOf<string>(bytes, fields, "name")!,
    };
    const addressOf = (instance: Member) =>
      instanceAddress({ ...parts, key: valueOf<InstanceKey>(bytes, members(bytes, instance.start), "index_key") });
    return { start, end, fields, address: instanceAddress(parts), addressOf };
  });
  return { serial: { start: serial.start, end: serial.end, text: next }, list, resources };
}

function resourceHolding(bytes: Buffer, resources: Resource[], address: InstanceAddress): Resource {
  const found = resources.filter(
    (resource) =>
      address.startsWith(resource.address) &&
      listIn(bytes, resource.fields, "instances").items.some((instance) => resource.addressOf(instance) === address),
  );
  if (found.length === 1) return found[0]!;
  throw new UserError(`The state lists ${address} under ${found.length} resources; exactly one must hold it.`);
}

/** The last, as in `JSON.parse`. */
function fieldOf(fields: Member[], key: string): Member | undefined {
  return fields.findLast((field) => field.key === key);
}

function valueOf<T>(bytes: Buffer, fields: Member[], key: string): T | undefined {
  const field = fieldOf(fields, key);
  return (field && (JSON.parse(bytes.toString("utf8", field.start, field.end)) as T | null)) ?? undefined;
}

function listIn(bytes: Buffer, fields: Member[], key: string): List {
  const field = fieldOf(fields, key);
  if (!field) throw new UserError(`The state has no list of ${key}, so Suture cannot edit it.`);
  return { start: field.start, end: field.end, items: bytes[field.start] === 0x5b ? members(bytes, field.start) : [] };
}

/** Each kept item keeps the separator that was before it, but for the first. */
function keepOnly(bytes: Buffer, { start, end, items }: List, keep: (item: Member) => boolean): Splice {
  const kept = items.flatMap((item, index) => (keep(item) ? [{ item, previous: items[index - 1] }] : []));
  if (kept.length === 0) return { start, end, text: Buffer.from("[]") };
  const pieces = kept.map(({ item, previous }, index) =>
    bytes.subarray(index === 0 ? item.start : previous!.end, item.end),
  );
  return { start: items[0]!.start, end: items.at(-1)!.end, text: Buffer.concat(pieces) };
}

/** The space before a list's first item, and after its last. */
function paddingOf(bytes: Buffer, { start, end, items }: List): [Buffer, Buffer] {
  return [bytes.subarray(start + 1, skipSpace(bytes, start + 1)), bytes.subarray(items.at(-1)!.end, end - 1)];
}

/** Before the item at `index`, or at the end for -1. */
function insert({ start, end, items }: List, index: number, texts: Buffer[], [lead, trail]: [Buffer, Buffer]): Splice {
  const separator = Buffer.concat([Buffer.from(","), lead]);
  const joined = Buffer.concat(texts.flatMap((text) => [separator, text]).slice(1));
  const last = items.at(-1);
  if (!last) return { start, end, text: Buffer.concat([Buffer.from("["), lead, joined, trail, Buffer.from("]")]) };
  const at = items[index]?.start ?? last.end;
  return { start: at, end: at, text: Buffer.concat(index === -1 ? [separator, joined] : [joined, separator]) };
}

function applySplices(bytes: Buffer, splices: Splice[]): Buffer {
  const pieces: Buffer[] = [];
  let at = 0;
  for (const { start, end, text } of splices.toSorted((a, b) => a.start - b.start)) {
    pieces.push(bytes.subarray(at, start), text);
    at = end;
  }
  return Buffer.concat([...pieces, bytes.subarray(at)]);
}
