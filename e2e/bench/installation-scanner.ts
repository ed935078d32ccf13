/** Records one scan after another, as a busy worker does. */
import { readConfig } from "../../lib/server/config";
import { db, openRuntime } from "../../lib/server/runtime";
import { scanFinding } from "../integration/server/reports";
import { PAST_DRIFTS, resourcesOf } from "./installation-data";

await openRuntime(readConfig());
const stacks = await db().stack.findMany({ select: { id: true, name: true } });
process.send!("ready");
while (process.connected) {
  for (const { id, name } of stacks) await scanFinding(id, resourcesOf(Number(name.split("-")[1]), PAST_DRIFTS - 1));
}
