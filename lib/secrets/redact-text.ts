import { MASK } from "../report/types";
import { isSecretName } from "./secret-names";

const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[^]*?(-----END [A-Z ]{0,30}PRIVATE KEY-----|$)/g;
const URL_CREDENTIAL = /(?<=:\/\/[^\s/:@"]{0,256}:)[^\s/@"]{1,256}(?=@)|(?<=https?:\/\/)[\w-]{20,256}(?=@)/g;
const KNOWN_TOKEN =
  /\b((AKIA|ASIA)[A-Z\d]{16}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abprs]-[\w-]{10,}|dop_v1_\w{40,}|AIza[\w-]{35})|(?<=hooks\.slack\.com\/services\/|Bearer )[\w/.=+-]{12,}|(?<=[?&]sshkey=)[^&"\s]+/g;
const ASSIGNMENT = /(?<![\w:-])([\w-]{1,80})(\\?["']?[ \t]*(?:=|:(?=[ \t"'\\])|(?<=password) (?:is|was) )[ \t]*)/gi;
const ASSIGNED = /\\"(?:[^"\n])*?\\"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s"']+/y;

/** For comments and free text, which have no syntax to go by: masks what looks like a credential, keeping lines. */
export function redactCredentials(text: string): string {
  const masked = text
    .replace(PRIVATE_KEY, (key) => key.replace(/[^\r\n]+/g, MASK))
    .replace(URL_CREDENTIAL, MASK)
    .replace(KNOWN_TOKEN, MASK);
  let [result, at] = ["", 0];
  for (const { 0: whole, 1: name = "", index } of masked.matchAll(ASSIGNMENT)) {
    ASSIGNED.lastIndex = index + whole.length;
    const value = index >= at && isSecretName(name) && ASSIGNED.exec(masked)?.[0];
    if (!value || /^\\?"?(\$\{[^}]*\}\\?"?$|var\.|local\.)/.test(value)) continue;
    const quote = /^\\?["']/.exec(value)?.[0] ?? "";
    result += masked.slice(at, index + whole.length) + quote + MASK + quote;
    at = index + whole.length + value.length;
  }
  return result + masked.slice(at);
}
