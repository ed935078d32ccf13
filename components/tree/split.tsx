import clsx from "clsx";
import { ChevronLeft, MousePointerClick } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../ui/button";
import { Empty } from "../ui/states";

/** The tree beside what is chosen in it. A narrow screen shows one of the two. */
export function Split({
  tree,
  detail,
  onBack,
}: {
  tree: ReactNode;
  detail?: ReactNode;
  onBack: () => void;
}): ReactNode {
  return (
    <div className="grid min-h-0 flex-1 grid-cols-1 overflow-hidden rounded-lg border bg-surface shadow-xs lg:grid-cols-[clamp(21rem,38%,32rem)_minmax(0,1fr)]">
      <div className={clsx("min-h-0 flex-col max-lg:h-[70dvh] lg:flex lg:border-r", detail ? "hidden" : "flex")}>
        {tree}
      </div>
      <section
        aria-label="Details"
        className={clsx(
          "relative min-h-0 flex-col gap-4 overflow-y-auto p-4 *:shrink-0 lg:flex lg:p-5",
          detail ? "flex" : "hidden",
        )}
      >
        {detail ? (
          <>
            <div className="lg:hidden">
              <Button small icon={<ChevronLeft />} onClick={onBack}>
                All resources
              </Button>
            </div>
            {detail}
          </>
        ) : (
          <Empty icon={<MousePointerClick />} title="Choose a resource or a field">
            You will see its value in the code, the state and the cloud, and the line that sets it.
          </Empty>
        )}
      </section>
    </div>
  );
}
