import pino from "pino";
import { traceOf } from "../base/user-error";

/** One JSON object a line, on stderr. Errors keep their message and stack only: SDK errors carry whole requests. */
export const log = pino(
  {
    level: process.env.SUTURE_LOG_LEVEL ?? (process.env.VITEST ? "silent" : "info"),
    base: { pid: process.pid },
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    serializers: {
      err: (error: unknown) =>
        error instanceof Error ? { type: error.name, message: error.message, stack: traceOf(error) } : String(error),
    },
  },
  process.stderr,
);
