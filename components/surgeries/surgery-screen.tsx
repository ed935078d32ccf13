"use client";

import { Download, RotateCw, Undo2 } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useAction } from "../data/use-action";
import { useServerQuery } from "../data/use-server-query";
import { BreakAtDots } from "../ui/break-at-dots";
import { Button, Spinner } from "../ui/button";
import { Card, Facts, Page } from "../ui/page";
import { saveFile } from "../ui/save-file";
import { Empty, Loaded, Notice } from "../ui/states";
import { Time } from "../ui/time";
import { Gate } from "./gate";
import { LeftOut } from "./left-out";
import { PlanView } from "./plan-view";
import { Steps } from "./steps";
import { isWithWorker, type Surgery, SurgeryStatusBadge } from "./surgery-status";
import { useSeen } from "./use-seen";
import { Warnings } from "./warnings";
import { WithCode } from "./with-code";

function NextMoves({ surgery: { id, can, status } }: { surgery: Surgery }): ReactNode {
  const router = useRouter();
  const onDone = (draft: { id: string }): void => router.push(`/surgeries/${draft.id}`);
  const undo = useAction("planUndo", { onDone });
  const again = useAction("planAgain", { onDone });
  const retry = useAction("retrySurgery");
  const discard = useAction("withdrawSurgery", { onDone: () => router.push("/surgeries") });
  const backup = useAction("downloadStateBackup", {
    onDone: ({ fileName, contentType, body }) => saveFile(fileName, contentType, body),
  });
  return (
    <>
      {can.downloadBackup && (
        <Button
          icon={<Download />}
          title="It holds the state’s secrets, so the download is logged."
          busy={backup.isPending}
          onClick={() => backup.mutate({ id })}
        >
          State backup
        </Button>
      )}
      {(status === "draft" || status === "refused") && can.withdraw && (
        <Button variant="quiet" busy={discard.isPending} onClick={() => discard.mutate({ id })}>
          Discard
        </Button>
      )}
      {can.undo && (
        <Button icon={<Undo2 />} busy={undo.isPending} onClick={() => undo.mutate({ id })}>
          Undo
        </Button>
      )}
      {can.trySavedPlan && (
        <Button disabled={again.isPending} onClick={() => again.mutate({ id, deep: true })}>
          Try a saved plan
        </Button>
      )}
      {can.planAgain && (
        <Button busy={again.isPending} onClick={() => again.mutate({ id })}>
          Plan again
        </Button>
      )}
      {can.retry && (
        <Button variant="primary" icon={<RotateCw />} busy={retry.isPending} onClick={() => retry.mutate({ id })}>
          Run again
        </Button>
      )}
    </>
  );
}

const TITLES: Record<string, string> = {
  rejected: "Rejected",
  merged: "The branch has been merged",
  deleted: "The branch was deleted without a merge",
};

function Result({
  surgery: { status, message, changeRequestUrl, branchFate, plan, can },
}: {
  surgery: Surgery;
}): ReactNode {
  if (!message) return null;
  const link = changeRequestUrl && (
    <a href={changeRequestUrl} target="_blank" rel="noreferrer" className="link">
      Open the request
    </a>
  );
  return (
    <Notice
      tone={status === "succeeded" && branchFate !== "deleted" ? "green" : status === "failed" ? "red" : "amber"}
      title={(status === "refused" && !plan && "No plan was made") || TITLES[branchFate ?? status]}
      action={link}
    >
      {!branchFate && <WithCode text={message} />}
      {can.trySavedPlan && (
        <p className="mt-1.5 text-muted">
          A saved plan has Terraform itself make the change. It runs the repository’s code, so the stack’s depth must be
          deep.
        </p>
      )}
    </Notice>
  );
}

function About({ surgery }: { surgery: Surgery }): ReactNode {
  const { stackId, stackName, requestedBy, reason, status, expiresAt, hash, branch, findingIds, undoesId, undoneById } =
    surgery;
  const link = (href: string, text: string) => (
    <Link key={href} href={href} className="link mr-2">
      {text}
    </Link>
  );
  const mono = (text?: string) => text && <span className="font-mono text-xs">{text}</span>;
  return (
    <Card title="Details">
      <Facts
        rows={[
          [
            "Stack",
            surgery.stackRemoved
              ? `${stackName} (removed)`
              : stackId
                ? link(`/stacks/${stackId}`, stackName)
                : stackName,
          ],
          ["Requester", requestedBy],
          ["Note", reason],
          [
            "Findings",
            findingIds.length > 0 &&
              findingIds.map((id, index) =>
                link(`/findings/${id}`, findingIds.length > 1 ? `#${index + 1}` : "Open the finding"),
              ),
          ],
          ["Undoes", undoesId && link(`/surgeries/${undoesId}`, "The earlier surgery")],
          ["Undone by", undoneById && link(`/surgeries/${undoneById}`, "A later surgery")],
          ["Branch", mono(branch)],
          ["Planned", <Time key="planned" at={surgery.createdAt} />],
          ["Expires", status === "requested" && <Time key="expires" at={expiresAt} />],
          ["Plan hash", mono(hash?.slice(0, 12))],
        ]}
      />
    </Card>
  );
}

function Body({ surgery }: { surgery: Surgery }): ReactNode {
  const { plan, status, verdict } = surgery;
  if (status === "planning") {
    return (
      <Card>
        <Empty icon={<Spinner />} title="Making the plan">
          Reading the code, the state and the cloud. Nothing is changed.
        </Empty>
      </Card>
    );
  }
  if (!plan) return <About surgery={surgery} />;
  const warnings = surgery.finishedAt && !surgery.isWaiting ? [] : [...plan.warnings, ...verdict.warnings];
  return (
    <div className="grid grid-cols-1 items-start gap-5 lg:grid-cols-[minmax(0,1fr)_22rem]">
      <div className="flex min-w-0 flex-col gap-5">
        <Warnings warnings={warnings} subjects={plan.subjects} />
        <LeftOut leftOut={plan.leftOut} />
        <PlanView plan={plan} />
      </div>
      <div className="flex min-w-0 flex-col gap-5">
        <Gate surgery={surgery} plan={plan} />
        <Steps surgery={surgery} />
        <About surgery={surgery} />
      </div>
    </div>
  );
}

export function SurgeryScreen({ id }: { id: string }): ReactNode {
  const query = useServerQuery(
    "surgery",
    { id },
    {
      refetchInterval: ({ state: { data } }) =>
        data && (isWithWorker(data.status) || data.review.isUnderWay) ? 500 : data?.isWaiting === true && 3000,
    },
  );
  useSeen(query.data?.plan ? [id, query.data.rival?.id] : [], query.data?.status);
  return (
    <Loaded query={query}>
      {(surgery) => (
        <Page
          back={{ href: "/surgeries", label: "Surgeries" }}
          title={<BreakAtDots text={surgery.title} />}
          description={
            <span className="flex flex-wrap items-center gap-2">
              <SurgeryStatusBadge status={surgery.status} /> {surgery.stackName}
            </span>
          }
          actions={<NextMoves surgery={surgery} />}
        >
          <Result surgery={surgery} />
          <Body surgery={surgery} />
        </Page>
      )}
    </Loaded>
  );
}
