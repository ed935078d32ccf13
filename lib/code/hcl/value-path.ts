import { UserError } from "../../base/user-error";
import type { ValuePath } from "./types";

const STEP = /\[(\d+)\]|\[("(?:[^"\\]|\\["\\])*")\]|(?:^|\.)([^.[]+)/gy;

/** Reads `ingress[0].to_port`, `tags.Team` or `tags["a.b"]`. */
export function parseValuePath(text: string): ValuePath {
  const steps = [...text.matchAll(STEP)];
  if (!text || steps.map(([step]) => step).join("") !== text) {
    throw new UserError(`"${text}" is not a field. Write it as instance_type, tags.Team or ingress[0].to_port.`);
  }
  return steps.map(([, index, quoted, name]) =>
    index ? Number(index) : (name ?? quoted!.slice(1, -1).replace(/\\(.)/g, "$1")),
  );
}
