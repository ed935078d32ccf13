import { z } from "zod";

const PLAIN = String.raw`[\w.~+-]+`;
const GIT = new RegExp(String.raw`^(?:git\+)?(https://|ssh://git@)(${PLAIN}(?::\d+)?(?:/${PLAIN})+#[\da-f]{40})$`);
const DOWNLOAD = new RegExp(String.raw`^https://${PLAIN}(?::\d+)?(?:/[\w.~+%@-]+)+\.(?:tgz|tar\.gz)$`);
const IN_REPOSITORY = new RegExp(String.raw`^(?!(?:.*/)?\.\./)(?:${PLAIN}/)*${PLAIN}\.(?:tgz|tar\.gz)$`);

/**
 * Where a CI job gets Suture, as npm takes it. Never a package's name: whoever registered it would run with the job's
 * credentials. An address has no user, password or query, since it is committed.
 */
export const sutureSourceSchema = z
  .string()
  .trim()
  .max(500)
  .refine(
    (text) => [GIT, DOWNLOAD, IN_REPOSITORY].some((form) => form.test(text)),
    "Give a git URL that ends in # and a full commit, the https address of a .tgz, or the path of one in the repository. Leave out any password or token.",
  )
  .transform((text) => text.replace(GIT, "git+$1$2"));

export function isInRepository(source: string): boolean {
  return IN_REPOSITORY.test(source);
}
