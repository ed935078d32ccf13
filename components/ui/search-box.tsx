"use client";

import { Search } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { CONTROL } from "./fields";

const PAUSE_MS = 200;

export function SearchBox({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (value: string | undefined) => void;
}): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<number>(undefined);
  const sent = useRef(value);
  // Our own change coming back must not replace what was typed since. Any other, such as the back button's, does.
  useEffect(() => {
    if (input.current && value !== sent.current) input.current.value = sent.current = value;
  }, [value]);
  useEffect(() => () => clearTimeout(timer.current), []);
  return (
    <div className="relative min-w-44 flex-1">
      <Search className="pointer-events-none absolute top-2 left-2.5 text-muted" />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        defaultValue={value}
        maxLength={200}
        className={`${CONTROL} h-8 pl-8`}
        onChange={({ target }) => {
          clearTimeout(timer.current);
          timer.current = window.setTimeout(() => {
            sent.current = target.value.trim();
            onChange(sent.current || undefined);
          }, PAUSE_MS);
        }}
      />
    </div>
  );
}
