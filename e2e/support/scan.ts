import type { Report } from "../../lib/report/types";
import { suture } from "./cli";

export type Scan = Awaited<ReturnType<typeof scanJson>>;

/** Runs `suture scan --json`, whatever its exit code. */
export async function scanJson(folder: string, env: Record<string, string> = {}, ...flags: string[]) {
  const run = await suture(["scan", folder, "--json", ...flags], { env });
  if (!run.stdout) throw new Error(`The scan printed no report: ${run.stderr}`);
  const report: Report = JSON.parse(run.stdout);
  const resource = (address: string) => report.resources.find((it) => it.address === address)!;
  const withStatus = (status: string) =>
    report.resources.filter((it) => it.status === status).map((it) => it.address ?? it.crn);
  /** Each change's cause, by address and field. */
  const causes = Object.fromEntries(
    report.resources.flatMap(({ address, changes }) =>
      changes.map(({ field, cause }) => [`${address} ${field}`, cause]),
    ),
  );
  return { ...run, report, resource, withStatus, causes };
}
