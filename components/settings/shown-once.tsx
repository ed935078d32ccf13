"use client";

import { type ReactNode, useState } from "react";
import { CopyField } from "../ui/copy";

/** A form that gives way to the secret it made. */
export function ShownOnce({
  label,
  hint,
  children,
}: {
  label: string;
  hint: string;
  children: (show: (value: string) => void) => ReactNode;
}): ReactNode {
  const [value, setValue] = useState<string>();
  return value ? <CopyField label={label} value={value} hint={hint} /> : children(setValue);
}
