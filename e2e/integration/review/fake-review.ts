/** Reviews real commits against a written-out state and a cloud in memory. */
import { loadConfiguration } from "../../../lib/code/load";
import { Repository } from "../../../lib/git/repository";
import { git } from "../../../lib/git/run";
import { openBranch } from "../../../lib/review/branch";
import { reviewStack } from "../../../lib/review/review-stack";
import type { StackReview } from "../../../lib/review/types";
import type { Files } from "../../../lib/sandbox/repository";
import { tempFolder } from "../../support";
import { fakeSession, stateOf } from "../scan/fake-stack";

function commit(ref: string, files: Files, from = "") {
  const changes = Object.entries(files).map(([path, text]) =>
    text === null ? `D ${path}\n` : `M 644 inline ${path}\ndata ${Buffer.byteLength(text)}\n${text}\n`,
  );
  return `commit refs/heads/${ref}\ncommitter Team <team@example.com> 0 +0000\ndata 4\nEdit\n${from}${changes.join("")}\n`;
}

/** `history` are the base's commits, and `later` one that it gains after the branch has left. */
export async function branchOf(history: Files[], files: Files, later?: Files) {
  const gitDir = await tempFolder();
  await git(["init", "--bare", "--template=", gitDir]);
  const commits = [...history.map((each) => commit("main", each)), commit("topic", files, "from refs/heads/main\n")];
  await git(["fast-import", "--quiet"], { gitDir, input: commits.join("") + (later ? commit("main", later) : "") });
  return openBranch(await new Repository(gitDir).tree("main"), "topic");
}

export async function reviewFake({ base, head, later, state, live, dir = ".", inputs = {}, memory, ...rest }: any) {
  const branch = await branchOf([base].flat(), head, later);
  const session = fakeSession(live);
  const uses: any[] = [];
  const stack: any = {
    name: "app",
    memory,
    snapshot: async () => ({ state: stateOf(state), readAt: 0, whyStale: async () => undefined }),
    code: async () => ({ ...inputs, configuration: await loadConfiguration(branch.base, dir, inputs) }),
    connect: () => async (use) => (uses.push(use), { session, region: "eu-west-1" }),
  };
  try {
    return { ...(await reviewStack(stack, branch, { depth: "quick", ...rest })), uses };
  } finally {
    await branch.close();
  }
}

/** Each list as short lines. */
export function outline({ undoes, keeps, notChecked }: StackReview) {
  const line = ({ address, field, effect }: any) => [address, field, effect].filter(Boolean).join(" ");
  return {
    undoes: undoes.map(line),
    keeps: keeps.map(line),
    notChecked: notChecked.map((it) => line(it) || it.reason),
  };
}
