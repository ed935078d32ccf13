import { noteStack, setCredentials } from "./stack-classes";
import type { Credentials, StackDiff } from "./types";

/** Extend it, and give each resource a property. */
export class Stack {
  constructor() {
    noteStack(this);
  }

  static from<Declared extends Stack>(declaration: new () => Declared): Declared {
    return new declaration();
  }

  /** Compares the declared fields with the cloud. It only reads, and a failed read is `unchecked`, not an error. */
  async diff(): Promise<StackDiff> {
    const { diffStack } = await import("./diff");
    return diffStack(this);
  }
}

/** Gives a stack its credentials. It works as a standard decorator and under `experimentalDecorators`. */
export function Check(
  credentials: Credentials = {},
): (declaration: abstract new () => Stack, context?: unknown) => void {
  return (declaration) => setCredentials(declaration, credentials);
}

/** The same as `Check`: this library deploys nothing. */
export const Deploy: typeof Check = Check;
