// Runs before anything is installed, so it imports nothing but Node's own modules.
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { getPriority, setPriority } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
process.env.NEXT_TELEMETRY_DISABLED = "1";

const SOURCES = ["app", "components", "lib", "prisma", "scripts", "next.config.js", "package-lock.json"];
const ENDING_LENGTH = 6000;
const BUILD_STAMP = ".next/suture-sources";

export function run(program, ...args) {
  const { status } = spawnSync(program, args, { stdio: "inherit", shell: process.platform === "win32" });
  if (status !== 0) process.exit(status ?? 1);
}

async function runStep(name, { command: [program, ...args], yields = false }) {
  const started = Date.now();
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "pipe"], shell: process.platform === "win32" });
  let ending = "";
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      process[stream].write(text);
      ending = (ending + text).slice(-ENDING_LENGTH);
    });
  }
  if (yields && child.pid) setPriority(child.pid, Math.min(getPriority() + 5, 19));
  const [status] = await once(child, "close");
  return { name, hasPassed: status === 0, ending, seconds: Math.round((Date.now() - started) / 1000) };
}

/**
 * Runs steps side by side, then names those that failed. One that `yields` leaves the processor to the others. One that
 * `needs` earlier steps waits for them, and is left out if they fail.
 */
export async function runTogether(steps) {
  const running = new Map();
  for (const [name, step] of Object.entries(steps)) {
    const needed = Promise.all((step.needs ?? []).map((need) => running.get(need)));
    running.set(
      name,
      needed.then((ends) => ends.every((end) => end?.hasPassed) && runStep(name, step)),
    );
  }
  const ends = (await Promise.all(running.values())).filter(Boolean);
  // A failure would otherwise be buried under the output of a step that ran longer.
  for (const { name, hasPassed, ending } of ends) if (!hasPassed) console.error(`\nThe end of ${name}:\n${ending}`);
  for (const { name, hasPassed, seconds } of ends)
    console.error(`${name}: ${hasPassed ? "done" : "FAILED"}, ${seconds} s`);
  if (ends.some(({ hasPassed }) => !hasPassed)) process.exit(1);
}

function fingerprint(paths) {
  const hash = createHash("sha256");
  const add = (path) => {
    if (path.endsWith("generated") || path.endsWith(".test.ts")) return;
    if (statSync(path).isDirectory()) for (const name of readdirSync(path).sort()) add(join(path, name));
    else hash.update(path).update(readFileSync(path));
  };
  paths.forEach(add);
  return hash.digest("hex");
}

async function whenChanged(stamp, paths, work) {
  const current = fingerprint(paths);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === current) return;
  await work();
  mkdirSync(dirname(stamp), { recursive: true });
  writeFileSync(stamp, current);
}

export function install() {
  // No dependency needs its install script: each ships its binaries.
  return whenChanged("node_modules/.suture-lock", ["package-lock.json"], () => {
    console.error("Installing dependencies");
    run("npm", "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error");
  });
}

export function buildIfStale() {
  if (!existsSync("dist/cli.js") && existsSync(BUILD_STAMP)) writeFileSync(BUILD_STAMP, "");
  return whenChanged(BUILD_STAMP, SOURCES, () => run(process.execPath, "scripts/build.js"));
}
