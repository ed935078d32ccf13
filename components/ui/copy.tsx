"use client";

import { Copy } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { Button } from "./button";
import { TextField } from "./fields";

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }): ReactNode {
  // Browsers offer the clipboard only over HTTPS and on loopback.
  const copy = (): Promise<unknown> =>
    Promise.resolve()
      .then(() => navigator.clipboard.writeText(text))
      .then(
        () => toast.success("Copied"),
        () => toast.error("This browser would not copy it. Select the text instead."),
      );
  return (
    <Button icon={<Copy />} onClick={() => void copy()}>
      {label}
    </Button>
  );
}

export function CopyField({ label, value, hint }: { label: string; value: string; hint?: string }): ReactNode {
  return (
    <div>
      <div className="grid grid-cols-[1fr_auto] items-end gap-2">
        <TextField label={label} mono readOnly value={value} onFocus={(event) => event.target.select()} />
        <CopyButton text={value} />
      </div>
      {hint && <p className="mt-1 text-xs text-muted">{hint}</p>}
    </div>
  );
}
