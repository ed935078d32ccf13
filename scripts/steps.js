// Runs before anything is installed, so it imports nothing but Node's own modules.
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
process.env.NEXT_TELEMETRY_DISABLED = "1";

const SOURCES = ["app", "components", "lib", "prisma", "scripts", "next.config.js", "package-lock.json"];
const BUILD_STAMP = ".next/suture-sources";

export function run(program, ...args) {
  const { status } = spawnSync(program, args, { stdio: "inherit", shell: process.platform === "win32" });
  if (status !== 0) process.exit(status ?? 1);
}

/** For steps that each keep one core busy. */
export async function runTogether(...commands) {
  const options = { stdio: "inherit", shell: process.platform === "win32" };
  const ends = await Promise.all(commands.map(([program, ...args]) => once(spawn(program, args, options), "close")));
  if (ends.some(([status]) => status !== 0)) process.exit(1);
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
