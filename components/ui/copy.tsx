"use client";

import clsx from "clsx";
import { Copy } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { Button } from "./button";
import { TextField } from "./fields";

export function CopyButton({ text }: { text: string }): ReactNode {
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
      Copy
    </Button>
  );
}

export function CopyBlock({ text, tall }: { text: string; tall?: boolean }): ReactNode {
  return (
    <div className="relative mt-2">
      <pre
        tabIndex={0}
        className={clsx("overflow-auto rounded-md border bg-canvas p-3 text-xs", tall ? "max-h-120" : "max-h-56")}
      >
        {text}
      </pre>
      <span className="absolute top-2 right-4">
        <CopyButton text={text} />
      </span>
    </div>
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
