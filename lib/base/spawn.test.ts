import { once } from "node:events";
import { expect, test } from "vitest";
import { run, start } from "./spawn";

test("a program gets its input and only the given environment, and its exit code is no error", async () => {
  const options = { input: "in", env: { PATH: process.env.PATH, A: "a" } };
  const { code, stdout, stderr } = await run("sh", ["-c", "cat; echo $A$HOME >&2; exit 3"], options);
  expect([code, String(stdout), stderr]).toEqual([3, "in", "a\n"]);
});

test("a missing program and endless output are refused in plain words", async () => {
  await expect(run("suture-no-such-program", ["secret"])).rejects.toThrow(
    /^suture-no-such-program is not on PATH. Install it.$/,
  );
  await expect(run("yes", [], { maxBytes: 1024 * 1024 })).rejects.toThrow("yes printed more than 1 MB.");
});

// `ended` waits for stdout to close, which the grandchild holds open for as long as it lives.
test.each([
  ["ignores the signal", "trap '' TERM", { graceMs: 1 }, null],
  ["tidies up on an interrupt", "trap 'exit 7' INT", { stopSignal: "SIGINT", graceMs: 3_600_000 }, 7],
] as const)("a program that %s takes its children with it", async (_, trap, options, code) => {
  const { child, ended, stop } = await start("sh", ["-c", `${trap}; sleep 600 & echo ready; wait`], options);
  await once(child.stdout, "data");
  child.stdout.resume();
  await stop();
  expect(await ended).toBe(code);
});
