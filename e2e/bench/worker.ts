/** Scans as a running worker does: from a commit, with one new session shared by the stacks. It leaves out the database. */
import { sourceFromBlock } from "../../lib/backends/from-block";
import { loadConfiguration } from "../../lib/code/load";
import { Repository } from "../../lib/git/repository";
import { ambientAccounts } from "../../lib/scan/connect";
import { scanStack } from "../../lib/scan/scan-stack";
import { takeSnapshot } from "../../lib/scan/snapshot";

async function scanTogether(gitDir: string, names: string[]) {
  const tree = await new Repository(gitDir).tree("HEAD");
  const stacks = await Promise.all(
    names.map(async (name) => {
      const configuration = await loadConfiguration(tree, name);
      return {
        name,
        code: { configuration },
        snapshot: await takeSnapshot(sourceFromBlock(configuration.backend, { dir: name })),
      };
    }),
  );
  const { connect, close } = ambientAccounts();
  const results = await Promise.all(stacks.map((stack) => scanStack({ ...stack, connect }))).finally(close);
  for (const { evidence, memory } of results) await Promise.all([evidence(), memory()]);
  return results.map(({ report }) => report.summary);
}

process.on("message", async ({ gitDir, names }: { gitDir: string; names: string[] }) => {
  const started = performance.now();
  const summaries = await scanTogether(gitDir, names);
  process.send!({ seconds: (performance.now() - started) / 1000, summaries });
});
