"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import { useAction } from "../data/use-action";
import { useServerQuery } from "../data/use-server-query";
import { Button } from "../ui/button";
import { plural } from "../ui/format";
import { Notice } from "../ui/states";

/** For admins. */
export function QuickStacks(): ReactNode {
  const { data } = useServerQuery("quickStacks", {});
  const move = useAction("moveToFullScans", { done: "Moved to full scans, which are starting" });
  if (!data?.total) return null;
  const names = `${data.names.join(", ")}${data.total > data.names.length ? " and others" : ""}`;
  return (
    <Notice
      tone="blue"
      title={`${plural(data.total, "stack has", "stacks have")} only quick scans: ${names}`}
      action={
        <Button small busy={move.isPending} onClick={() => move.mutate({})}>
          Move to full scans
        </Button>
      }
    >
      A full scan compares every attribute of every type. It may need wider read access, which an account’s form
      describes under{" "}
      <Link href="/connections" className="link">
        Connections
      </Link>
      . Moving scans each stack again, and keeps its findings.
    </Notice>
  );
}
