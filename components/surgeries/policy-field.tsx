import type { ReactNode } from "react";
import { TextArea } from "../ui/fields";

const EXAMPLE = `surgery:
  protected: ["aws_db_instance.*"]
  freeze:
    - { cron: "0 18 * * FRI", hours: 62, timezone: Europe/Paris }
  rego: [policy]`;

export function PolicyField({ name, defaultValue }: { name: string; defaultValue?: string }): ReactNode {
  return (
    <TextArea
      mono
      rows={6}
      name={name}
      label="Policy"
      placeholder={EXAMPLE}
      defaultValue={defaultValue}
      hint="Written like .suture.yml, and added to the repository’s own. Rego paths start at the top of the repository."
    />
  );
}
