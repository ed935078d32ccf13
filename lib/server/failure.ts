import { randomBytes } from "node:crypto";
import { type ErrorCode, isUserError, messageOf } from "../base/user-error";
import { describeProblems, Refusal, type RefusalDetails } from "./access/refusal";
import { log } from "./log";

export interface Failure extends RefusalDetails {
  code: ErrorCode | "internal";
  message: string;
}

const DISK_FULL = /SQLITE_FULL|database or disk is full|ENOSPC|No space left on device|SQLITE_IOERR|disk I\/O error/i;

/** What may be shown or stored about an error. An unexpected one is logged, and known outside only by a reference. */
export function describeFailure(error: unknown): Failure {
  if (error instanceof Refusal) return { code: error.code, message: error.message, ...error.details };
  if (isUserError(error)) return { code: error.code, message: error.message };
  const reference = randomBytes(6).toString("hex");
  log.error({ err: error, reference }, "unexpected error");
  if (DISK_FULL.test(messageOf(error))) {
    return {
      code: "unavailable",
      message: "The disk is full or failing, so nothing was saved. Free some space and retry.",
    };
  }
  return {
    code: "internal",
    message: `Something went wrong on the server. Its log has the details under ${reference}.`,
  };
}

/** A person knows a field by its name, where a program knows it by its path. */
export function describeToPerson(error: unknown): Failure {
  const failure = describeFailure(error);
  return failure.fields ? { ...failure, message: describeProblems(failure.fields) } : failure;
}
