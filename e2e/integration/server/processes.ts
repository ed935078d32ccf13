import { spawn } from "node:child_process";
import { once } from "node:events";
import { sealedEnvironment, SUTURE_BIN } from "../../support";

/** Starts `suture serve` or `suture worker` from the built package, and waits for a line of its output. */
export async function startSuture(args: string[], env: Record<string, string>, ready: RegExp, bin = SUTURE_BIN) {
  const child = spawn(process.execPath, [bin, ...args], {
    env: { ...sealedEnvironment(), ...env } as NodeJS.ProcessEnv,
  });
  const exited = once(child, "exit").then(([code]) => code as number | null);
  const abandon = () => child.kill("SIGTERM");
  process.once("exit", abandon);
  void exited.then(() => process.off("exit", abandon));
  let output = "";
  const match = await new Promise<RegExpExecArray>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        output += text;
        const found = ready.exec(output);
        if (found) resolve(found);
      });
    }
    void exited.then((code) => reject(new Error(`suture ${args[0]} exited with ${code}:\n${output}`)));
  });
  return {
    match,
    pid: child.pid!,
    output: () => output,
    stopReading: () => [child.stdout, child.stderr].forEach((stream) => stream.destroy()),
    /** Resolves to the exit code. */
    stop: (signal: NodeJS.Signals = "SIGTERM") => (child.kill(signal), exited),
  };
}

export function startWorkerProcess(env: Record<string, string>) {
  return startSuture(["worker"], env, /worker started/);
}

/** A new installation on a free port. */
export async function startFirstTime(args: string[], env: Record<string, string> = {}, bin?: string) {
  const server = await startSuture(["serve", "--port", "0", ...args], env, /(http:\S+)\/welcome\/\S+\n/, bin);
  return { ...server, url: server.match[1]!, setupLink: server.match[0].trim() };
}
