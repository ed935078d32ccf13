"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import type { InputOf } from "@/lib/server/dispatch";
import type { DiscoveredState, Discovery } from "@/lib/server/stacks/discovery";
import { useAction } from "../data/use-action";
import { type Choices, ProviderChoices } from "../stacks/provider-choices";
import { Badge } from "../ui/badge";
import { Checkbox, FieldRow, Select, SelectField, TextField } from "../ui/fields";
import { Form } from "../ui/form";
import type { FormValues } from "../ui/form-values";
import { plural } from "../ui/format";
import { Card } from "../ui/page";
import { Table } from "../ui/table";

interface Draft {
  state: DiscoveredState;
  included: boolean;
  name: string;
  root?: string;
  /** As typed, with commas between. */
  varFiles: string;
  providers: Choices;
}

const NO_CODE = "/";

function PairingNote({ draft: { state, root } }: { draft: Draft }): ReactNode {
  if (root !== state.root) return root === undefined ? "Compared with its state alone." : "Your choice.";
  if (state.evidence.length > 0) {
    return (
      <>
        {state.suggested && <Badge tone="blue">Suggested</Badge>} {state.evidence.join(" ")}
      </>
    );
  }
  return state.candidates.length > 1
    ? `${state.candidates.length} folders name this state. Choose one.`
    : "No folder fits it, so it is compared with its state alone.";
}

export function PairingTable({
  discovery,
  backendId,
  repositoryId,
}: {
  discovery: Discovery;
  backendId: string;
  repositoryId?: string;
}): ReactNode {
  const router = useRouter();
  const register = useAction("registerStacks", { quiet: true, onDone: () => router.push("/drift") });
  const [drafts, setDrafts] = useState<Draft[]>(() =>
    discovery.states
      .filter((state) => !state.registeredAs)
      .map((state) => ({
        state,
        included: true,
        name: state.name,
        root: state.root,
        varFiles: state.varFiles.join(", "),
        providers: {},
      })),
  );
  const edit = (draft: Draft, changes: Partial<Draft>): void =>
    setDrafts(drafts.map((other) => (other === draft ? { ...draft, ...changes } : other)));
  const included = drafts.filter((draft) => draft.included);
  const roots = [
    [NO_CODE, "No code"] as const,
    ...discovery.roots.map(({ dir }) => [dir, dir === "." ? "(top folder)" : dir] as const),
  ];
  const stacksWith = ({ rows: _rows, ...shared }: FormValues): InputOf<"registerStacks">["stacks"] =>
    included.map(({ state, name, root, varFiles, providers }) => ({
      ...shared,
      name,
      root,
      backendId,
      location: state.location,
      repositoryId: root === undefined ? undefined : repositoryId,
      settings: { providers, varFiles: root === undefined ? [] : varFiles.split(",").filter((path) => path.trim()) },
    }));

  /** The server counts only the stacks that are included, and gets the shared fields once for each. */
  const nameOf = (path: string): string => {
    const [, index, field = ""] = /^stacks\.(\d+)\.(.+)/.exec(path) ?? [];
    if (/^(labels|schedule)/.test(field)) return field;
    const row = `rows.${drafts.indexOf(included[Number(index)]!)}`;
    return index ? `${row}.${field.startsWith("settings.varFiles") ? "varFiles" : "name"}` : path;
  };

  return (
    <Card
      title={`${plural(drafts.length, "new state")}`}
      description="Correct the pairs, then add them. Each is scanned at once."
    >
      <Form
        submit={`Add ${plural(included.length, "stack")} and scan`}
        nameOf={nameOf}
        onSubmit={(values) => register.mutateAsync({ stacks: stacksWith(values) })}
      >
        <div className="-mx-4 -mt-4 border-b">
          <Table
            stacked
            rows={drafts}
            rowKey={({ state }) => state.label}
            columns={[
              {
                className: "w-8 pr-0 align-top",
                head: (
                  <Checkbox
                    aria-label="Add all"
                    checked={included.length === drafts.length}
                    onChange={({ target }) =>
                      setDrafts(drafts.map((draft) => ({ ...draft, included: target.checked })))
                    }
                  />
                ),
                cell: (draft) => (
                  <div className="pt-1">
                    <Checkbox
                      aria-label={`Add ${draft.state.label}`}
                      checked={draft.included}
                      onChange={({ target }) => edit(draft, { included: target.checked })}
                    />
                  </div>
                ),
              },
              {
                head: "Stack",
                className: "w-1/4 min-w-56 align-top",
                cell: (draft) => (
                  <>
                    <TextField
                      hideLabel
                      label={`Name for ${draft.state.label}`}
                      name={`rows.${drafts.indexOf(draft)}.name`}
                      value={draft.name}
                      onChange={({ target }) => edit(draft, { name: target.value })}
                    />
                    <p className="mt-1 text-xs text-muted wrap-anywhere">
                      {draft.state.label} · {plural(draft.state.resources, "resource")}
                    </p>
                  </>
                ),
              },
              repositoryId !== undefined && {
                head: "Root module and variable files",
                className: "w-1/3 min-w-64 align-top",
                cell: (draft) => (
                  <>
                    <Select
                      aria-label={`Root module for ${draft.state.label}`}
                      options={roots}
                      value={draft.root ?? NO_CODE}
                      onChange={({ target }) =>
                        edit(draft, {
                          root: target.value === NO_CODE ? undefined : target.value,
                          varFiles: target.value === draft.state.root ? draft.state.varFiles.join(", ") : "",
                        })
                      }
                    />
                    {draft.root !== undefined && (
                      <div className="mt-1.5">
                        <TextField
                          hideLabel
                          mono
                          label={`Variable files for ${draft.state.label}`}
                          name={`rows.${drafts.indexOf(draft)}.varFiles`}
                          placeholder="No extra variable files"
                          value={draft.varFiles}
                          onChange={({ target }) => edit(draft, { varFiles: target.value })}
                        />
                      </div>
                    )}
                    <p className="mt-1 text-xs text-muted">
                      <PairingNote draft={draft} />
                    </p>
                  </>
                ),
              },
              {
                head: "Accounts",
                className: "min-w-80 align-top",
                cell: (draft) =>
                  draft.state.error ? (
                    <p className="wrap-anywhere">
                      <Badge tone="red">Unreadable</Badge> {draft.state.error}
                    </p>
                  ) : (
                    <ProviderChoices
                      providers={draft.state.providers}
                      value={draft.providers}
                      onChange={(providers) => edit(draft, { providers })}
                    />
                  ),
              },
            ]}
          />
        </div>
        <FieldRow>
          <TextField name="labels" label="Labels" isList mono placeholder="env=prod, team=payments" />
          <SelectField
            name="schedule"
            label="Scan"
            defaultValue="0 */6 * * *"
            options={[
              ["0 * * * *", "Every hour"],
              ["0 */6 * * *", "Every six hours"],
              ["0 5 * * *", "Every day"],
              ["", "Only when asked"],
            ]}
          />
        </FieldRow>
      </Form>
    </Card>
  );
}
