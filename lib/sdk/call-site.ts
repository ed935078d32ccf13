import { dirname, sep } from "node:path";
import { fileURLToPath } from "node:url";

export interface CallSite {
  /** Absolute. */
  path: string;
  line: number;
}

const OWN_FOLDER = dirname(fileURLToPath(import.meta.url)) + sep;

/** The nearest caller of `callee` that is the user's own code, after `skip` more frames. */
export function callSite(callee: object, skip = 0): CallSite | undefined {
  const holder = { stack: "" };
  Error.captureStackTrace(holder, callee as () => void);
  return siteIn(
    String(holder.stack)
      .split("\n")
      .slice(1 + skip),
  );
}

/** The first line of a stack trace that is in the user's own code. */
export function siteIn(frames: string[]): CallSite | undefined {
  for (const frame of frames) {
    const [, place, line] = /^\s*at (?:.*? \()?((?:file:|\/|\w:\\).*):(\d+):\d+\)?$/.exec(frame) ?? [];
    const path = place?.startsWith("file:") ? fileURLToPath(place) : place;
    if (path && !path.startsWith(OWN_FOLDER) && !path.includes(`${sep}node_modules${sep}`))
      return { path, line: Number(line) };
  }
  return undefined;
}
