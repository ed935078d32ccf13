import { hash } from "node:crypto";
import { posix } from "node:path";
import { isUserError } from "../../../base/user-error";
import { text } from "../../../drift/attributes";
import { knownText } from "../../../drift/declared";
import type { Watched, WatchContext } from "../../../drift/field";

const SOURCES = ["filename", "s3_bucket", "s3_key", "s3_object_version", "image_uri"];
const SHA_256 = /^[A-Za-z\d+/]{43}=$/;

function hashOfPackage({ declared, tree, dir }: WatchContext): string | undefined {
  const filename = knownText(declared, "filename");
  if (!filename || dir === undefined || posix.isAbsolute(filename)) return undefined;
  try {
    const bytes = tree?.read(posix.join(dir, filename));
    // An archive begins so. What does not may be a pointer to one, as Git LFS leaves.
    return bytes?.subarray(0, 2).toString() === "PK" ? hash("sha256", bytes, "base64") : undefined;
  } catch (error) {
    if (isUserError(error)) return undefined;
    throw error;
  }
}

/** `source_code_hash` only tells the provider when to deploy, so it may be the hash of something else than the package. */
function statedHash(context: WatchContext): string | undefined {
  const { state, declared, instances } = context;
  const stated = text(state.source_code_hash);
  if (!declared || declared.get(["source_code_hash"]).status === "unset" || !SHA_256.test(stated)) return undefined;
  if (stated === state.code_sha256) return stated;
  const archive = instances().find(
    ({ type, attributes }) => type === "archive_file" && attributes.output_path === state.filename,
  );
  const ofPackage = archive ? text(archive.attributes.output_base64sha256) : hashOfPackage(context);
  return ofPackage === state.code_sha256 ? undefined : stated;
}

export const FUNCTION_CODE: Watched = {
  name: "code_sha256",
  events: ["UpdateFunctionCode"],
  instead:
    "the function runs a package that the repository does not hold. Get it with aws lambda get-function, commit its source and apply. If a pipeline deploys it, add code_sha256 to ignore_changes",
  inputs: ["source_code_hash", ...SOURCES],
  statedValue: statedHash,
  valueOfFile: hashOfPackage,
  // A path is often ignored only because it differs from machine to machine, with a hash to say when to deploy.
  isIgnored: (declared) =>
    ["code_sha256", "source_code_hash"].some((name) => declared.ignores([name])) ||
    (declared.get(["source_code_hash"]).status === "unset" && SOURCES.some((name) => declared.ignores([name]))),
};
