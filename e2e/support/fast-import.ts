import { execFileSync } from "node:child_process";
import { tempRepository } from "./folders";

/** Contents by path. Null deletes the file. */
export type Changes = Record<string, string | { link: string } | null>;

export interface Commit {
  changes: Changes;
  /** Makes it the merge of a branch whose one commit made these changes, and which are not kept. */
  branch?: Changes;
}

const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;

/** A repository with these commits on `main`, oldest first, made by one git process. */
export async function repositoryWith(commits: Iterable<Commit>) {
  const stream: Buffer[] = [];
  const add = (ref: string, changes: Changes, ...parents: (number | undefined)[]): number => {
    const mark = stream.length + 1;
    const lines = [
      `commit refs/heads/${ref}\nmark :${mark}\ncommitter Platform team <platform@example.com> ${1.7e9 + mark} +0000\n`,
      data(`Change ${mark}`),
      ...parents.map((parent, at) => (parent ? `${at ? "merge" : "from"} :${parent}\n` : "")),
      ...Object.entries(changes).map(([path, content]) => {
        if (content === null) return `D ${path}\n`;
        const [mode, text] = typeof content === "string" ? [100644, content] : [120000, content.link];
        return `M ${mode} inline ${path}\n${data(text)}`;
      }),
    ];
    return stream.push(Buffer.from(lines.join("")));
  };
  let tip: number | undefined;
  for (const { changes, branch } of commits) tip = add("main", changes, tip, branch && add("topic", branch, tip));

  const repository = await tempRepository();
  execFileSync("git", ["fast-import", "--quiet"], { cwd: repository.path, input: Buffer.concat(stream) });
  await repository.git("reset", "-q", "--hard");
  return repository;
}
