/** The sandbox's "Make a console change". The sandbox runs in the server's process, and hands over how to make one. */
import { UserError } from "../../../base/user-error";

export interface ConsoleChange {
  summary: string;
  /** Words that find its finding, and no other. */
  search: string;
}

type Maker = (person: string) => Promise<ConsoleChange>;
let maker: Maker | undefined;

export function offerConsoleChanges(make: Maker): void {
  maker = make;
}

export function changeInConsole(person: string): Promise<ConsoleChange> {
  if (!maker) throw new UserError("Only the sandbox makes console changes. Start Suture with --sandbox.", "not-found");
  return maker(person);
}
