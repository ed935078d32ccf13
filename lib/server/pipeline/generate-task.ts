import { type GeneratedPipeline, generatePipeline } from "../../pipeline/init/generate";
import type { CiSystem } from "../../pipeline/types";
import type { TaskKind } from "../jobs/tasks";
import { openRepository } from "./runner";

/** It only reads the repository: the files are for people to download, review and commit. */
export const generatePipelineTask: TaskKind<
  { id: string; system: CiSystem; sutureSource?: string },
  GeneratedPipeline
> = {
  name: "generate-pipeline",
  async run({ id, system, sutureSource }) {
    const { tree, branch } = await openRepository(id);
    return generatePipeline(tree, system, { branch, sutureSource });
  },
};
