"use client";

import { strToU8, zipSync } from "fflate";
import { Download, FilePlus2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { GeneratedPipeline } from "@/lib/pipeline/init/generate";
import type { CiSystem } from "@/lib/pipeline/types";
import { Code } from "../code";
import { useServerQuery, WHILE_PENDING } from "../data/use-server-query";
import { Button } from "../ui/button";
import { CopyButton } from "../ui/copy";
import { Dialog } from "../ui/dialog";
import { SelectField, TextField } from "../ui/fields";
import { ActionForm } from "../ui/form";
import { saveFile } from "../ui/save-file";
import { Loaded, Notice, Skeleton } from "../ui/states";
import { Segmented } from "../ui/tabs";

export const CI_NAMES: Record<CiSystem, string> = { github: "GitHub Actions", gitlab: "GitLab CI" };

const nameOf = (path: string): string => path.split("/").at(-1)!;

/** One archive, because a browser drops the dot that starts `.gitlab-ci.yml`, and the folders. */
function download(files: GeneratedPipeline["files"]): void {
  const archive = zipSync(Object.fromEntries(files.map(({ path, text }) => [path, strToU8(text)])));
  saveFile("pipeline.zip", "application/zip", archive.slice());
}

function Files({ files, notes }: GeneratedPipeline): ReactNode {
  const [chosen, setChosen] = useState("");
  const { path, text, exists } = files.find((file) => file.path === chosen) ?? files[0]!;
  return (
    <>
      <div className="overflow-hidden rounded-lg border">
        <div className="flex flex-wrap items-center justify-between gap-2 border-b bg-canvas px-3 py-2">
          <Segmented
            label="File"
            value={path}
            onChange={setChosen}
            options={files.map((file) => [file.path, nameOf(file.path)])}
          />
          <div className="flex gap-2">
            <CopyButton text={text} />
            <Button icon={<Download />} onClick={() => download(files)}>
              Download all
            </Button>
          </div>
        </div>
        <div className="h-80">
          <Code key={path} file={path} text={text} />
        </div>
        <p className="border-t bg-canvas px-3 py-2 text-xs text-muted">
          Commit it as <code className="text-ink">{path}</code>
        </p>
      </div>
      {exists && (
        <Notice tone="amber" title="The repository already has this file">
          Merge the two, or give this one another name.
        </Notice>
      )}
      <Notice tone="blue" title="Before the first run">
        <ul className="list-disc pl-4">
          {notes.map((note) => (
            <li key={note}>{note}</li>
          ))}
        </ul>
      </Notice>
    </>
  );
}

function Written({ taskId }: { taskId: string }): ReactNode {
  return (
    <Loaded query={useServerQuery("writtenPipeline", { id: taskId }, WHILE_PENDING)}>
      {({ result, error }) =>
        result ? (
          <Files {...result} />
        ) : error ? (
          <Notice tone="red" title="No pipeline was written">
            {error}
          </Notice>
        ) : (
          <Skeleton />
        )
      }
    </Loaded>
  );
}

function Writer({ id, initial }: { id: string; initial: CiSystem }): ReactNode {
  const [taskId, setTaskId] = useState<string>();
  if (taskId) {
    return (
      <div className="flex flex-col gap-4">
        <Written taskId={taskId} />
      </div>
    );
  }
  return (
    <ActionForm
      action="startWritingPipeline"
      fixed={{ id }}
      submit="Write the files"
      onDone={(task) => setTaskId(task.id)}
    >
      <SelectField name="system" label="CI system" defaultValue={initial} options={Object.entries(CI_NAMES)} />
      <TextField
        name="sutureSource"
        label="Where CI gets Suture"
        mono
        placeholder="https://git.example.com/tools/suture.git#COMMIT"
        hint="A git URL at a commit, or a .tgz at an https address or in the repository. Without it, the drift scan and the pull request review are left out."
      />
    </ActionForm>
  );
}

export function WritePipelineButton({ id, initial = "github" }: { id: string; initial?: CiSystem }): ReactNode {
  return (
    <Dialog
      wide
      title="Write a pipeline"
      description="For each root: plan, check the policy, wait for an approval, then apply that very plan. You download the files and commit them; Suture changes nothing in the repository."
      trigger={<Button icon={<FilePlus2 />}>Write a pipeline</Button>}
    >
      {() => <Writer id={id} initial={initial} />}
    </Dialog>
  );
}
