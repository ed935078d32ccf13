import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, vi } from "vitest";
import { SUTURE_BIN, sealedEnvironment, suture, tempFolder } from "../../support";

// Each step is printed after it is journalled and before it runs, so that is the moment to die.
const DIE_AT_STEP = `
const write = process.stderr.write.bind(process.stderr);
process.stderr.write = (text, ...rest) => {
  if (String(text).startsWith(process.env.DIE_AT)) process.kill(process.pid, "SIGKILL");
  return write(text, ...rest);
};`;

/** `suture surgery` as one user runs it on one folder, with a data folder of their own. */
export async function surgeon(dir: string, given = {}) {
  const home = await tempFolder({ "die.mjs": DIE_AT_STEP });
  const env = { ...given, XDG_DATA_HOME: home };
  let plans = 0;
  const run = (args: string[], more = {}) => suture(["surgery", ...args], { env: { ...env, ...more } });
  async function write(...args: string[]) {
    const file = join(home, `${++plans}.plan`);
    return { ...(await run([...args, "--out", file])), file };
  }
  async function succeeding<T extends { code: number; stderr: string }>(running: Promise<T>) {
    const result = await running;
    expect(result.code, result.stderr).toBe(0);
    return result;
  }
  return {
    home,
    run,
    tryPlan: (...args: string[]) => write("plan", dir, ...args),
    plan: (...args: string[]) => succeeding(write("plan", dir, ...args)),
    undo: (file: string) => succeeding(write("undo", file)),
    tryApply: (file: string, ...flags: string[]) => run(["apply", file, ...flags]),
    apply: (file: string) => succeeding(run(["apply", file])),
    async killWhen(isTime: () => boolean, file: string) {
      const child = spawn(process.execPath, [SUTURE_BIN, "surgery", "apply", file], {
        env: { ...sealedEnvironment(), ...env },
      });
      const exited = once(child, "exit");
      await vi.waitUntil(isTime, { timeout: 120_000 }).finally(() => child.kill("SIGKILL"));
      await exited;
    },
    async killAt(step: string, file: string) {
      const { code, stderr } = await run(["apply", file], {
        DIE_AT: step,
        NODE_OPTIONS: `--import=${pathToFileURL(join(home, "die.mjs"))}`,
      });
      expect([code, stderr.includes("Error")], stderr).toEqual([1, false]);
    },
  };
}

export async function readPlan(file: string) {
  return JSON.parse(await readFile(file, "utf8")).plan;
}
