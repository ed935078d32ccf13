import { isUserError } from "../../../../base/user-error";
import type { ReportDiagnostic } from "../../../../report/types";
import { lineAt, type Node } from "../../syntax/nodes";
import { derived, joinMarks, NO_MARKS, type Marks } from "../values/provenance";
import { EvaluationError, LimitError, Undecidable, unknown, type Value } from "../values/value";

const MAX_STEPS_A_VALUE = 1_000_000;
const MAX_STEPS = 50_000_000;
const MAX_INSTANCES = 200_000;
const MAX_DIAGNOSTICS = 100;

/** One evaluation's budget and diagnostics. */
export class Run {
  readonly diagnostics: ReportDiagnostic[] = [];
  /** Values that the code declares sensitive. */
  readonly secrets: Value[] = [];
  /** Inside `try` and its kin, where a failure is a result. */
  isTrying = false;
  private steps = 0;
  private instances = 0;
  private allowance = MAX_STEPS_A_VALUE;
  private causes = NO_MARKS;
  /** A runaway expression in a block of many instances is run once. */
  private readonly runaways = new Map<Node, Value>();

  spend(steps: number): void {
    if ((this.allowance -= steps) < 0 || (this.steps += steps) > MAX_STEPS) {
      throw new LimitError("it takes more steps than the limit allows");
    }
  }

  addInstances(count: number): void {
    if (count < 0) throw new EvaluationError("it is negative");
    if (this.instances + count > MAX_INSTANCES) throw new LimitError("it passes the limit of 200,000 instances");
    this.instances += count;
  }

  /** Records what a failure, should one follow, depends on. */
  noteCause(marks: Marks): void {
    this.causes = joinMarks(this.causes, marks);
  }

  watchCauses<T>(compute: () => T): [T, Marks] {
    const outer = this.causes;
    this.causes = NO_MARKS;
    try {
      return [compute(), this.causes];
    } finally {
      this.causes = joinMarks(outer, this.causes);
    }
  }

  /** Gives one value its own budget, and makes a failure spoil only that value. */
  guard(label: string, node: Node, compute: () => Value): Value {
    const { allowance, causes, isTrying } = this;
    this.allowance = MAX_STEPS_A_VALUE;
    this.causes = NO_MARKS;
    this.isTrying = false;
    try {
      return this.runaways.get(node) ?? compute();
    } catch (error) {
      if (error instanceof EvaluationError || error instanceof Undecidable || isUserError(error)) {
        return this.failure(label, node, error);
      }
      if (!(error instanceof LimitError || error instanceof RangeError)) throw error;
      const value = this.failure(
        label,
        node,
        error instanceof LimitError ? error : new Error("it is too deep", { cause: error }),
      );
      this.runaways.set(node, value);
      return value;
    } finally {
      Object.assign(this, { allowance, causes, isTrying });
    }
  }

  failure(label: string, node: Node, error: Error): Value {
    const reason = `${label} cannot be evaluated: ${error.message}`;
    if (!(error instanceof Undecidable)) this.warn(reason, node);
    return unknown(reason, derived([], this.causes), [...(this.causes.defaults ?? [])]);
  }

  /** Computes a named value once, and ends a cycle in a diagnostic. */
  once(memo: Map<string, Value | null>, label: string, node: Node, compute: () => Value): Value {
    const known = memo.get(label);
    if (known) return known;
    if (known === null) {
      this.warn(`${label} depends on itself`, node);
      return unknown(`${label} depends on itself`);
    }
    memo.set(label, null);
    try {
      const value = this.guard(label, node, compute);
      memo.set(label, value);
      return value;
    } catch (error) {
      memo.delete(label);
      throw error;
    }
  }

  /** Code that could not be read fails the scan, since anything may be declared there. */
  reportUnread(message: string, node?: Node): void {
    this.record(message, node, { severity: "error", incomplete: true });
  }

  warn(message: string, node?: Node): void {
    this.record(message, node, { severity: "warning" });
  }

  private record(message: string, node: Node | undefined, marks: Omit<ReportDiagnostic, "message">): void {
    if (this.diagnostics.filter(({ severity }) => severity === marks.severity).length >= MAX_DIAGNOSTICS) return;
    const place =
      node && !node.file.outside ? { file: node.file.path, line: lineAt(node.file, node.start) } : undefined;
    const isRepeat = (other: ReportDiagnostic) => other.message === message && other.line === place?.line;
    if (!this.diagnostics.some(isRepeat)) this.diagnostics.push({ ...marks, message, ...place });
  }
}
