import clsx from "clsx";
import type { ReactNode } from "react";

interface ChoiceCardProps {
  /** Shared by the cards of one choice. */
  name: string;
  title: ReactNode;
  checked: boolean;
  onChoose: () => void;
  children: ReactNode;
}

/** A radio button with room to explain itself. */
export function ChoiceCard({ name, title, checked, onChoose, children }: ChoiceCardProps): ReactNode {
  return (
    <label
      className={clsx(
        "flex cursor-pointer items-start gap-3 rounded-lg border p-3",
        checked ? "border-accent ring-1 ring-accent" : "hover:bg-sunken",
      )}
    >
      <input
        type="radio"
        name={name}
        className="mt-0.5 size-4 shrink-0 accent-accent"
        checked={checked}
        onChange={onChoose}
      />
      <span className="min-w-0 flex-1">
        <span className="flex flex-wrap items-center justify-between gap-x-2 font-medium">{title}</span>
        <span className="mt-0.5 block text-muted">{children}</span>
      </span>
    </label>
  );
}
