import { fieldError } from "../access/refusal";
import { transaction } from "../runtime";
import { isUniqueViolation, type Tx } from "./client";

/** A transaction whose only possible clash is the name. */
export async function withUniqueName<T>(what: string, name: string, work: (tx: Tx) => Promise<T>): Promise<T> {
  try {
    return await transaction(work);
  } catch (error) {
    if (!isUniqueViolation(error)) throw error;
    throw fieldError("name", `Another ${what} is already named “${name}”. Choose a different name.`, "conflict", {
      cause: error,
    });
  }
}
