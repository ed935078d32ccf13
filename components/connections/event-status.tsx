import Link from "next/link";
import type { ReactNode } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { Badge, type Tone } from "../ui/badge";
import { formatCount, formatDuration } from "../ui/format";
import { Card, Facts } from "../ui/page";
import { Notice } from "../ui/states";
import { Time } from "../ui/time";
import type { Account } from "./account-form";
import { cloudUi } from "./cloud-fields";
import { queueNamedBy } from "./event-field";

type Status = OutputOf<"accountEvents">;

const LOOKS: Record<Status["state"], [label: string, tone: Tone]> = {
  off: ["Off", "gray"],
  starting: ["Connecting", "blue"],
  listening: ["Listening", "green"],
  failing: ["Failing", "red"],
  unpolled: ["Not polled", "amber"],
};

function Malformed({ total, days, latest }: Status["malformed"]): ReactNode {
  return (
    <>
      {total === 0 ? "None" : formatCount(total)} in the last {days} days
      {total > 0 && ". Suture deletes none of them, so look in the dead-letter queue."}
      {latest.map(({ messageId, reason, at }) => (
        <span key={messageId} className="mt-1 block text-xs text-muted">
          <Time at={at} /> · {reason} <code>{messageId}</code>
        </span>
      ))}
    </>
  );
}

export function EventStatus({ account, status }: { account: Account; status: Status }): ReactNode {
  const { state, through, error, lastEvent, malformed } = status;
  const [label, tone] = LOOKS[state];
  const queue = queueNamedBy(account.config);
  return (
    <Card
      title="Events"
      description="Suture checks each resource as soon as the cloud announces a change to it. Scheduled scans still run."
      actions={<Badge tone={tone}>{label}</Badge>}
    >
      <div className="flex flex-col gap-4">
        {state === "failing" && (
          <Notice tone="red" title="Events cannot be read. Suture keeps trying.">
            {error}
          </Notice>
        )}
        {state === "unpolled" && (
          <Notice tone="amber" title="No worker has polled the queue for some minutes">
            Check that <code>suture worker</code> is running.
          </Notice>
        )}
        {state === "off" ? (
          <p className="text-muted">
            Changes to this account are found at the next scan. Set up events to find them sooner.
          </p>
        ) : (
          <Facts
            rows={[
              [cloudUi(account.config.cloud).events!.label, queue && <code className="text-xs">{queue}</code>],
              [
                "Through",
                through && (
                  <Link href={`/connections/accounts/${through.id}`} className="link">
                    The queue of {through.name}
                  </Link>
                ),
              ],
              ["Last event", lastEvent ? <Time at={lastEvent.at} /> : "None yet"],
              ["Lag", lastEvent && `${formatDuration(Math.max(1, lastEvent.lagSeconds))} after the change`],
              ["Malformed", <Malformed key="malformed" {...malformed} />],
            ]}
          />
        )}
      </div>
    </Card>
  );
}
