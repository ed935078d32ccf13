"use client";

import { CircleArrowDown, Wrench } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { isAdoptable } from "@/lib/report/observations";
import type { SurgeryKind } from "@/lib/surgery/plan/schema";
import { useServerQuery } from "../data/use-server-query";
import type { Finding } from "../findings/finding-state";
import { Badge } from "../ui/badge";
import { Button, ButtonLink } from "../ui/button";
import { ChoiceCard } from "../ui/choice-card";
import { Dialog } from "../ui/dialog";
import { SelectField } from "../ui/fields";
import { ActionForm } from "../ui/form";
import { plural } from "../ui/format";
import { isWithWorker } from "./surgery-status";

interface Remedy {
  kind: SurgeryKind;
  label: string;
  changes: string;
  effect: string;
  suits(finding: Finding): boolean;
}

const isOutsideChange = ({ status, cause }: Finding): boolean =>
  status === "drift" && (cause === "cloud" || cause === "masked" || cause === "conflict");

const REMEDIES: Remedy[] = [
  {
    kind: "revert",
    label: "Revert the cloud",
    changes: "cloud",
    effect: "Puts the declared value back. A missing resource is created again, through a saved Terraform plan.",
    suits: (finding) => isOutsideChange(finding) || finding.status === "missing",
  },
  {
    kind: "accept",
    label: "Accept into code",
    changes: "code",
    effect: "Edits the line that supplies the value, as a commit on a new branch.",
    suits: isOutsideChange,
  },
  {
    kind: "adopt",
    label: "Adopt into a stack",
    changes: "code",
    effect: "Writes import and resource blocks, with each resource's parts, as one commit on a new branch.",
    suits: isAdoptable,
  },
  {
    kind: "excise",
    label: "Excise from the state",
    changes: "state",
    effect: "Makes Terraform forget the whole resource, and leaves the cloud as it is.",
    suits: ({ status, type }) => status !== "unmanaged" && type !== "pipeline",
  },
];

function StackChoice({ isMany }: { isMany: boolean }): ReactNode {
  const stacks = useServerQuery("stackNames", {}).data?.filter(({ kind }) => kind === "terraform") ?? [];
  return (
    <SelectField
      name="stackId"
      label={`Stack that is to manage ${isMany ? "them" : "it"}`}
      required
      options={[["", "Choose…"], ...stacks.map(({ id, name }) => [id, name] as const)]}
    />
  );
}

function RemedyForm({ findings, remedies }: { findings: Finding[]; remedies: Remedy[] }): ReactNode {
  const router = useRouter();
  const [remedy, setRemedy] = useState(remedies[0]!);
  return (
    <ActionForm
      action="planRepairs"
      fixed={{ kind: remedy.kind, findingIds: findings.filter(remedy.suits).map(({ id }) => id) }}
      submit="Preview the plan"
      onDone={({ items }) => router.push(items.length === 1 ? `/surgeries/${items[0]!.id}` : "/surgeries?view=drafts")}
    >
      <fieldset className="flex flex-col gap-2">
        <legend className="sr-only">Remedy</legend>
        {remedies.map((each) => {
          const suited = findings.filter(each.suits).length;
          return (
            <ChoiceCard
              key={each.kind}
              name="remedy"
              checked={each === remedy}
              onChoose={() => setRemedy(each)}
              title={
                <>
                  {each.label} <Badge>Changes the {each.changes}</Badge>
                </>
              }
            >
              {each.effect}
              {suited < findings.length && ` Suits ${suited} of the ${findings.length} selected.`}
            </ChoiceCard>
          );
        })}
      </fieldset>
      {remedy.kind === "adopt" && <StackChoice isMany={findings.filter(isAdoptable).length > 1} />}
    </ActionForm>
  );
}

export function RepairButton({ findings }: { findings: Finding[] }): ReactNode {
  const open = findings.filter(({ state }) => state !== "resolved");
  const remedies = REMEDIES.filter(({ suits }) => open.some(suits));
  if (remedies.length === 0) return null;
  const comesFromCode = open.some(({ cause }) => cause === "unapplied" || cause === "undetermined");
  const isAdoption = remedies.every(({ kind }) => kind === "adopt");
  const title = open.length === 1 ? "Choose a remedy" : `Choose a remedy for ${plural(open.length, "finding")}`;
  return (
    <Dialog
      title={isAdoption ? `Adopt ${plural(open.filter(isAdoptable).length, "resource")}` : title}
      description={
        <>
          Nothing changes until you have read the plan and it is approved.
          {comesFromCode &&
            " A difference that may come from a commit cannot be reverted or accepted: apply that commit."}
        </>
      }
      trigger={
        <Button variant="primary" icon={isAdoption ? <CircleArrowDown /> : <Wrench />}>
          {isAdoption ? "Adopt" : "Repair"}
        </Button>
      }
    >
      {() => <RemedyForm findings={open} remedies={remedies} />}
    </Dialog>
  );
}

/** Leads to the surgery that is under way for a finding, so that it is not requested twice. */
export function OpenSurgeryLink({ finding }: { finding: Finding }): ReactNode {
  const surgery = useServerQuery("surgeries", { view: "open", findingId: finding.id, limit: 1 }).data?.items[0];
  if (!surgery) return null;
  return (
    <ButtonLink href={`/surgeries/${surgery.id}`}>
      {surgery.status === "requested"
        ? "Repair awaits approval"
        : isWithWorker(surgery.status)
          ? "Repair under way"
          : "Repair is held up"}
    </ButtonLink>
  );
}
