import { childOf, isBlank, isObject, type Json } from "../../../../base/json";
import type { ValuePath } from "../../../../code/hcl/types";
import { items } from "../../../../drift/attributes";
import { fieldName } from "../../../../drift/compare-plan";
import { fits } from "../../../../drift/planned-origin";
import { canonical } from "../../../../drift/rules";

type Value = Json | undefined;

/** What a plan shows that the provider makes of the code's values: its defaults, and its own spellings. */
export class Spellings {
  private readonly pairs = new Set<string>();
  private readonly defaulted = new Set<string>();
  private readonly leftToCloud: Set<string>;

  /** `moved` are the fields that are left to the cloud and have changed there. They are worth writing down. */
  constructor(
    config: Json,
    planned: Json,
    unknownPaths: ValuePath[],
    private readonly moved: string[] = [],
  ) {
    this.leftToCloud = new Set(unknownPaths.map(fieldName).filter((name) => !moved.includes(name)));
    this.learn([], config, planned);
  }

  /** Whether the provider takes `written` for `value` at this place. */
  gives(path: ValuePath, written: Value, value: Value): boolean {
    return this.pairs.has(keyOf(path, written, value)) || (written == null && this.leftToCloud.has(fieldName(path)));
  }

  /** Left out, it is not empty, 0 or false. */
  hasDefault(path: ValuePath): boolean {
    return this.defaulted.has(fieldName(path));
  }

  private learn(path: ValuePath, written: Value, planned: Value): void {
    const name = fieldName(path);
    if (written == null && this.moved.includes(name)) return;
    // A plan may keep a whole block that the cloud gained, as it keeps a redirect beside an action of another type.
    if (isBlank(written) && Array.isArray(planned) && this.moved.some((field) => field.startsWith(`${name}.`))) return;
    this.pairs.add(keyOf(path, written, planned));
    if (written == null && !isBlank(planned) && planned) this.defaulted.add(name);
    if (isObject(written) && isObject(planned))
      for (const key of Object.keys({ ...written, ...planned })) this.learn([...path, key], written[key], planned[key]);
    if (!Array.isArray(written)) return;
    // The plan has a set in its own order.
    const left = items(planned).filter((other) => !written.some((item) => fits(item, other)));
    for (const [index, item] of written.entries()) {
      const own = childOf(planned, index);
      const likeness = (other: Json): number =>
        isObject(item) ? Object.keys(item).filter((key) => fits(item[key], childOf(other, key))).length : 0;
      const twin =
        [own, ...items(planned)].find((other) => fits(item, other)) ??
        left.toSorted((a, b) => likeness(b) - likeness(a))[0];
      if (twin !== undefined) this.learn([...path, index], item, twin);
    }
  }
}

function keyOf(path: ValuePath, written: Value, value: Value): string {
  return [fieldName(path), canonical(written), canonical(value)].join("\0");
}
