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

export function noteStack(classOrInstance: object): void {
  noted?.add(classOrInstance);
}

/** What a file exports, the classes that it decorates, and the stacks that it makes while it loads. */
export async function stacksSeenWhile(load: () => Promise<object>): Promise<unknown[]> {
  const seen = (noted = new Set());
  try {
    return [...new Set([...Object.values(await load()), ...seen])];
  } finally {
    noted = undefined;
  }
}
