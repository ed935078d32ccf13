import type { ReactNode } from "react";
import { Logo } from "../ui/logo";

/** The frame of the pages that stand outside the dashboard. */
export function Doorway({
  title,
  description,
  children,
}: {
  title: string;
  description?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <main className="mx-auto flex min-h-dvh max-w-sm flex-col justify-center gap-5 p-4 pb-[12vh]">
      <div className="text-center">
        <Logo />
      </div>
      <div className="flex flex-col gap-4 rounded-xl border bg-surface p-6 shadow-sm">
        <div>
          <h1 className="text-lg font-semibold tracking-tight">{title}</h1>
          {description && <p className="mt-1 text-muted">{description}</p>}
        </div>
        {children}
      </div>
    </main>
  );
}
