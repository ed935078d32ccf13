import assert from "node:assert/strict";
import { loadConfiguration } from "../../lib/code/load";
import { openFolder } from "../../lib/git/folder-tree";
import { tempFolder } from "../support";
import { rootModule, SERVICE_MODULE } from "./code";
import { type Cost, medians } from "./measure";

/** The cost of loading and evaluating every value of 500 instances, and of 5,000. */
export async function measureEvaluation(): Promise<[Cost, Cost]> {
  const files = {
    "modules/service/main.tf": SERVICE_MODULE,
    ...rootModule("few", 0, 50, "vpc-1"),
    ...rootModule("many", 0, 500, "vpc-1"),
  };
  const { tree } = await openFolder(await tempFolder(files));
  const evaluate = (dir: string, instances: number) => async () => {
    const started = performance.now();
    const evaluation = await (await loadConfiguration(tree, dir)).evaluate();
    assert.equal(evaluation.resources.size, instances);
    assert.ok(evaluation.knowledge().known > instances);
    return { seconds: (performance.now() - started) / 1000, calls: 0, megabytes: 0 };
  };
  await evaluate("many", 5000)();
  return medians(3, evaluate("few", 500), evaluate("many", 5000));
}
