import jsTokens from "js-tokens";
import { MASK } from "../report/types";

const IS_TRIVIA = /^(WhiteSpace|LineTerminatorSequence)$/;

/**
 * Any text in a program may be a credential, so all of it is masked, comments too. What stays is a module's name and
 * the first argument of a builder (`DO.App("front")`) or of one of `fields` (`.size("small")`). Lines keep their numbers.
 */
export function redactProgram(text: string, fields: ReadonlySet<string>): string {
  let before: string[] = [];
  let redacted = "";
  for (const { type, value } of jsTokens(text)) {
    const [owner = "", dot, name = "", parenthesis] = before.slice(-4);
    const isBuilder = /^(AWS|DO|GCP|Firebase|Proxmox)$/.test(owner);
    const isShown = before.at(-1) === "from" || (dot === "." && parenthesis === "(" && (isBuilder || fields.has(name)));
    const breaks = value.replace(/[^\n]/g, "");
    if (type === "SingleLineComment" || type === "MultiLineComment") redacted += `/* … */${breaks}`;
    else if (type === "StringLiteral" && !isShown) redacted += `"${MASK}"${breaks}`;
    else if (type === "NoSubstitutionTemplate" && !isShown) redacted += `\`${MASK}${breaks}\``;
    else if (/^Template/.test(type)) redacted += `${value[0]}…${breaks}${type === "TemplateTail" ? "`" : "${"}`;
    else redacted += value;
    if (!IS_TRIVIA.test(type)) before = [...before.slice(-3), value];
  }
  return redacted;
}
