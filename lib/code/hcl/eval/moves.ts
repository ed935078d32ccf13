import { parseAddress, type InstanceKey } from "../../../terraform/address";
import { otherBlocks } from "../config/module";
import type { LoadedModule } from "../config/module-tree";
import { blocksNamed, flagSetting, type Block } from "../syntax/nodes";
import { printReference, tryReference, type ReferenceStep } from "./expressions/reference";
import type { Scope } from "./expressions/scope";

/** `module.web` or `aws_vpc.main`, with its key. */
export interface Segment {
  name: string;
  key?: InstanceKey;
}

interface Statement {
  /** The calls that lead to the module that holds the block. It applies to every instance of that module. */
  within: string[];
  from: Segment[];
  to?: Segment[];
  block: Block;
}

export function segmentsOf(address: string): Segment[] {
  const { module, mode, type, name, key } = parseAddress(address);
  const resource = { name: `${mode === "data" ? "data." : ""}${type}.${name}`, key };
  return [...module.map((step) => ({ name: `module.${step.name}`, key: step.key })), resource];
}

export function printSegments(segments: Segment[]): string {
  return printReference(segments.flatMap(({ name, key }) => (key === undefined ? [name] : [name, { key }])));
}

/** The `moved` and `removed` blocks of a whole configuration. */
export class Moves {
  private readonly statements: Statement[] = [];

  constructor(root: LoadedModule, scope: Scope) {
    const visit = ({ module, children }: LoadedModule, within: string[]) => {
      for (const block of [...otherBlocks(module, "moved"), ...otherBlocks(module, "removed")]) {
        const [from, to] = ["from", "to"].map((name) => tryReference(block.attributes.get(name)?.value, scope));
        if (from && (to || block.name === "removed")) {
          this.statements.push({ within, from: toSegments(from), to: to && toSegments(to), block });
        }
      }
      for (const [name, child] of children) if (typeof child === "object") visit(child, [...within, `module.${name}`]);
    };
    visit(root, []);
  }

  get isEmpty(): boolean {
    return this.statements.length === 0;
  }

  /** Where an object ends up. Each block moves it at most once, so a cycle ends. */
  apply(start: Segment[]): Segment[] {
    const unused = new Set(this.statements.filter(({ to }) => to));
    let address = start;
    for (;;) {
      const statement = [...unused].find((candidate) => matches(candidate, address));
      if (!statement) return address;
      unused.delete(statement);
      const { within, from, to = [] } = statement;
      const end = within.length + from.length;
      const last = { ...to.at(-1)!, ...(isWhole(statement) && { key: address[end - 1]!.key }) };
      address = [...address.slice(0, within.length), ...to.slice(0, -1), last, ...address.slice(end)];
    }
  }

  removal(address: Segment[]): { destroy: boolean; block: Block } | undefined {
    const { block } =
      this.statements.find(
        ({ to, within, from }) =>
          !to && [...within, ...from.map(({ name }) => name)].every((name, at) => address[at]?.name === name),
      ) ?? {};
    return block && { block, destroy: flagSetting(blocksNamed(block, "lifecycle")[0], "destroy") ?? true };
  }
}

/** With no key at the end of either side, a block moves every instance and keeps its key. */
function isWhole({ from, to }: Statement): boolean {
  return from.at(-1)!.key === undefined && to?.at(-1)!.key === undefined;
}

function matches(statement: Statement, address: Segment[]): boolean {
  const { within, from } = statement;
  return (
    within.every((name, at) => address[at]?.name === name) &&
    from.every(({ name, key }, at) => {
      const segment = address[within.length + at];
      return segment?.name === name && (segment.key === key || (at === from.length - 1 && isWhole(statement)));
    })
  );
}

function toSegments(steps: ReferenceStep[]): Segment[] {
  const segments: Segment[] = [];
  let words: string[] = [];
  for (const step of steps) {
    if (typeof step !== "string") Object.assign(segments.at(-1) ?? {}, step);
    else if (words.push(step) === (words[0] === "data" ? 3 : 2)) {
      segments.push({ name: words.join(".") });
      words = [];
    }
  }
  return segments.length > 0 ? segments : [{ name: words.join(".") }];
}
