import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { text } from "node:stream/consumers";

export interface Cost {
  seconds: number;
  calls: number;
  megabytes: number;
}

/** Of a process and all that it started, so that Terraform's provider and Suture's git count. Linux only. */
function residentMegabytes(pid: string): number {
  try {
    const own = Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024;
    const children = readdirSync(`/proc/${pid}/task`).flatMap((task) =>
      readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" "),
    );
    // Between fork and exec, a child shows its parent's memory.
    const program = (id: string) => readFileSync(`/proc/${id}/cmdline`, "utf8");
    return children
      .filter((child) => child && program(child) !== program(pid))
      .reduce((sum, child) => sum + residentMegabytes(child), own);
  } catch {
    return 0;
  }
}

export async function measureProcess(
  program: string,
  args: string[],
  options: { cwd: string; env: Record<string, string> },
) {
  const started = performance.now();
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  let megabytes = 0;
  const sampler = setInterval(() => (megabytes = Math.max(megabytes, residentMegabytes(String(child.pid)))), 50);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  clearInterval(sampler);
  return { seconds: (performance.now() - started) / 1000, megabytes, code, stdout, stderr };
}

/** The measures take turns, so that a machine whose speed wanders treats them alike. */
export async function medians<T extends (() => Promise<Cost>)[]>(times: number, ...measures: T) {
  const costs = measures.map((): Cost[] => []);
  for (let run = 0; run < times; run++) {
    for (const [index, measure] of measures.entries()) costs[index]!.push(await measure());
  }
  return costs.map((runs) => {
    const middle = (key: keyof Cost) => runs.map((cost) => cost[key]).sort((left, right) => left - right)[times >> 1]!;
    return { seconds: middle("seconds"), calls: middle("calls"), megabytes: middle("megabytes") };
  }) as { [K in keyof T]: Cost };
}
