"use client";

import { MousePointerClick } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect } from "react";
import { toast } from "sonner";
import { useAction } from "../data/use-action";
import { useServerQuery } from "../data/use-server-query";
import { shortAddress } from "../findings/finding-title";
import { Button } from "../ui/button";

const TOAST = "console-change";

/** The finding is not polled for: it comes as any other does, when the page's data is loaded again. */
export function ConsoleChangeButton(): ReactNode {
  const router = useRouter();
  const change = useAction("makeConsoleChange", {
    onDone: ({ summary }) =>
      toast(summary, { id: TOAST, description: "Its event is on the queue.", action: null, duration: 30_000 }),
  });
  const { data: made, reset } = change;
  const found = useServerQuery("findings", { q: made?.search, limit: 1 }, { enabled: Boolean(made) }).data;
  const finding = made && found?.items[0];
  useEffect(() => {
    if (!finding) return;
    reset();
    toast("The finding has arrived", {
      id: TOAST,
      description: <span className="wrap-anywhere">{`${shortAddress(finding)} ${finding.field}`}</span>,
      action: { label: "Open", onClick: () => router.push(`/findings/${finding.id}`) },
      duration: 30_000,
    });
  }, [finding, reset, router]);

  return (
    <Button icon={<MousePointerClick />} busy={change.isPending} onClick={() => change.mutate({})}>
      Make a console change
    </Button>
  );
}
