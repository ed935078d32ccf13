import Link from "next/link";
import type { ReactNode } from "react";
import { stackTitleOf } from "../stacks/stack-title";

/** A lasting record can name a stack that has been removed, and so has no page. */
export function StackLink({
  stackId,
  stackName = "A stack",
  stackKind,
  stackRemoved,
}: {
  stackId: string;
  stackName?: string;
  stackKind?: string;
  stackRemoved: boolean;
}): ReactNode {
  if (stackRemoved) return <span>{stackName} (removed)</span>;
  return (
    <Link href={`/stacks/${stackId}`} prefetch={false} className="link">
      {stackTitleOf({ stackName, stackKind })}
    </Link>
  );
}
