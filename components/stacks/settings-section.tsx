"use client";

import type { ReactNode } from "react";
import { ActionForm } from "../ui/form";
import type { FormValues } from "../ui/form-values";
import { Card } from "../ui/page";
import type { Stack } from "./stack-frame";

interface SectionProps {
  stack: Stack;
  title: string;
  description?: string;
  toInput?: (values: FormValues) => object;
  onDone?: () => void;
  children: ReactNode;
}

export function Section({ stack, title, description, toInput, onDone, children }: SectionProps): ReactNode {
  return (
    <Card title={title} description={description}>
      <ActionForm
        action="updateStack"
        fixed={{ id: stack.id }}
        toInput={toInput}
        onDone={onDone}
        submit="Save"
        variant="plain"
        done="Saved. It applies from the next scan."
      >
        {children}
      </ActionForm>
    </Card>
  );
}
