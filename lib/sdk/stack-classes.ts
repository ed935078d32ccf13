import type { Credentials } from "./types";

const credentials = new WeakMap<object, Credentials>();
let noted: Set<object> | undefined;

export function setCredentials(declaration: object, given: Credentials): void {
  credentials.set(declaration, given);
  noteStack(declaration);
}

/** A class's own, laid over those of the classes that it extends. */
export function credentialsOf(declaration: object | null): Credentials {
  return declaration ? { ...credentialsOf(Object.getPrototypeOf(declaration)), ...credentials.get(declaration) } : {};
}

export function noteStack(declaration: object): void {
  noted?.add(declaration);
}

/** The stack classes that a file exports, decorates or instantiates while it loads. */
export async function stacksSeenWhile(load: () => Promise<object>): Promise<unknown[]> {
  const seen = (noted = new Set());
  try {
    return [...new Set([...Object.values(await load()), ...seen])];
  } finally {
    noted = undefined;
  }
}
