"use client";

import { Download, FilePlus2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { GeneratedPipeline } from "@/lib/pipeline/init/generate";
import type { CiSystem } from "@/lib/pipeline/types";
import { Code } from "../code";
import { useAction } from "../data/use-action";
import { useServerQuery, WHILE_PENDING } from "../data/use-server-query";
import { Button, buttonClass } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Loaded, Notice, Skeleton } from "../ui/states";
import { Segmented } from "../ui/tabs";

const nameOf = (path: string): string => path.split("/").at(-1)!;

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
          <a
            href={`data:text/plain;charset=utf-8,${encodeURIComponent(text)}`}
            download={nameOf(path)}
            className={buttonClass({ small: true })}
          >
            <Download /> Download
          </a>
        </div>
        <div className="h-80">
          <Code key={path} file={path} text={text} firstLine={1} />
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
  const [system, setSystem] = useState(initial);
  const start = useAction("startWritingPipeline");
  const choose = (value: string): void => {
    setSystem(value as CiSystem);
    start.reset();
  };
  return (
    <div className="flex flex-col gap-4">
      <div className="flex flex-wrap items-center justify-between gap-2">
        <Segmented
          label="CI system"
          value={system}
          onChange={choose}
          options={[
            ["github", "GitHub Actions"],
            ["gitlab", "GitLab CI"],
          ]}
        />
        {!start.data && (
          <Button variant="primary" busy={start.isPending} onClick={() => start.mutate({ id, system })}>
            Write the files
          </Button>
        )}
      </div>
      {start.data && <Written taskId={start.data.id} />}
    </div>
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
