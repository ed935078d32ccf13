import type { UseQueryResult } from "@tanstack/react-query";
import clsx from "clsx";
import { CircleAlert, CircleCheck, EyeOff, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Refusal } from "../data/refusal";
import { TONES } from "./badge";
import { Button } from "./button";

const NOTICE_ICONS = { red: <CircleAlert />, amber: <TriangleAlert />, green: <CircleCheck />, blue: <Info /> };

export function Notice({
  tone,
  title,
  action,
  children,
}: {
  tone: keyof typeof NOTICE_ICONS;
  title?: ReactNode;
  action?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <div
      role={tone === "red" ? "alert" : "status"}
      className={clsx("tinted flex items-start gap-2.5 rounded-md border border-current/20 px-3 py-2.5", TONES[tone])}
    >
      <span className="mt-0.5">{NOTICE_ICONS[tone]}</span>
      <div className="flex min-w-0 flex-1 items-start gap-2.5 text-ink max-sm:flex-col">
        <div className="min-w-0 flex-1 wrap-anywhere max-sm:w-full">
          {title && <div className="font-medium">{title}</div>}
          {children}
        </div>
        {action && <span>{action}</span>}
      </div>
    </div>
  );
}

export function Empty({
  icon,
  title,
  action,
  children,
}: {
  icon: ReactNode;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="m-auto flex max-w-md flex-col items-center gap-1.5 px-6 py-12 text-center">
      <span className="mb-1.5 grid size-10 place-items-center rounded-full bg-sunken text-muted [&>svg]:size-5">
        {icon}
      </span>
      <p className="font-medium">{title}</p>
      {children && <div className="text-muted">{children}</div>}
      {action && <div className="mt-2.5">{action}</div>}
    </div>
  );
}

export function Skeleton({ rows = 4 }: { rows?: number }): ReactNode {
  return (
    <div role="status" aria-label="Loading" className="flex w-full animate-pulse flex-col gap-3 p-4">
      {Array.from({ length: rows }, (_, row) => (
        <div key={row} className="h-5 rounded bg-line/70" style={{ width: `${95 - ((row * 17) % 40)}%` }} />
      ))}
    </div>
  );
}

/** A query's loading and error states. An error replaces the old data, which could otherwise pass for current. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children: (data: Data) => ReactNode;
}): ReactNode {
  if (query.error instanceof Refusal) {
    return (
      <div role="alert">
        <Empty icon={<EyeOff />} title="This cannot be shown">
          {query.error.message}
        </Empty>
      </div>
    );
  }
  if (query.error) {
    return (
      <div className="p-4">
        <Notice
          tone="red"
          title="This could not be loaded"
          action={
            <Button small onClick={() => void query.refetch()}>
              Try again
            </Button>
          }
        >
          {query.error.message}
        </Notice>
      </div>
    );
  }
  return query.data === undefined ? <Skeleton /> : children(query.data);
}
