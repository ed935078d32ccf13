import { posix } from "node:path";
import { parseModuleSource } from "../../code/modules/source";
import type { AuditContext } from "../audit-context";
import { hasUpperBound, satisfies } from "../constraints";
import { LOCK_FILE, readLockFile } from "../../code/lock-file";
import { providerName } from "../../terraform/provider-source";
import { type Root, rootLabel } from "../roots";
import type { Place } from "../types";
import type { Unit } from "../units";

const FIXED_REF = /^[\da-f]{7,64}$|\d+\.\d+|(^|[/_-])v\d+$|^\d{4}-?\d\d/i;

export async function checkPinning(audit: AuditContext, root: Root): Promise<void> {
  const { dir, requiredVersions, providers } = root;
  const label = rootLabel(dir);
  if (!requiredVersions.some(({ constraint }) => hasUpperBound(constraint))) {
    const [own] = root.modules[0].requiredVersions;
    const message = own
      ? `required_version "${own.constraint}" of ${label} has no upper bound.`
      : `There is no required_version in ${label}.`;
    audit.report("unpinned-runtime", own?.range ?? root.place, dir, message);
  }
  for (const [name, { constraints, place }] of providers) {
    if (constraints.some(hasUpperBound)) continue;
    const problem = constraints.length > 0 ? `admits every version "${constraints[0]}"` : "has no version constraint";
    audit.report("unpinned-provider", place, name, `Provider ${name} in ${label} ${problem}.`, `${place.file} ${name}`);
  }
  for (const { name, source, version, range } of root.modules.flatMap(({ moduleCalls }) => moduleCalls)) {
    checkSource(audit, `module.${name}`, source, version, range);
  }
  if (providers.size > 0) await checkLockFile(audit, root);
}

/** A source can hold a token, so it is never quoted. */
function checkSource(
  audit: AuditContext,
  name: string,
  source: string,
  version: string | undefined,
  place: Place,
): void {
  if (!source) return audit.skip(place, `The address of ${name} could not be told.`, "unpinned-module");
  const parsed = parseModuleSource(source);
  if (parsed.kind === "local" || source.startsWith("/")) return;
  // A folder that calls one source a hundred times has one thing to mend.
  const identity = `${posix.dirname(place.file)} ${source} ${version}`;
  const report = (problem: string) => audit.report("unpinned-module", place, name, `${name} ${problem}.`, identity);
  const [, key, value] = /[?&](ref|rev|version|tag|digest|checksum)=([^&]+)/.exec(source) ?? [];
  if (parsed.kind === "registry") {
    version ??= parsed.version;
    if (!version) report("comes from a registry and has no version");
    else if (!hasUpperBound(version)) report(`admits every version "${version}"`);
  } else if (value) {
    if (key !== "digest" && key !== "checksum" && !FIXED_REF.test(value))
      report(`follows ${value}, which is neither a commit nor a release tag`);
  } else if (!/\d+\.\d+[^/]*\.(zip|t?gz|tar|xz|bz2)|\/v?\d+\.\d+\.\d+\//.test(source)) {
    report("has no ref, and so takes whatever is newest");
  }
}

async function isCommitted({ tree }: AuditContext, file: string): Promise<boolean> {
  const committed = tree.folder && tree.repository && tree.commit ? await tree.repository.tree(tree.commit) : tree;
  return committed.realPath(file) !== undefined && tree.realPath(file) !== undefined;
}

async function checkLockFile(audit: AuditContext, { dir, providers, place }: Root): Promise<void> {
  const file = posix.join(dir, LOCK_FILE);
  if (!(await isCommitted(audit, file))) {
    const problem = audit.tree.realPath(file) ? "is on disk, but is not committed" : "is not in the repository";
    return audit.report("lockfile-missing", place, dir, `${file} ${problem}.`, dir);
  }
  const lock = await audit.attempt(file, () => readLockFile(audit.tree, file));
  for (const [name, wanted] of lock ? providers : []) {
    const locked = [...lock!].find(([address]) => providerName(address) === name)?.[1];
    const failed = locked && wanted.constraints.find((constraint) => !satisfies(locked.version, constraint));
    if (!locked)
      audit.report(
        "lockfile-stale",
        wanted.place,
        `${dir} ${name}`,
        `${file} lacks provider ${name}.`,
        `${dir} ${name}`,
      );
    else if (failed)
      audit.report(
        "lockfile-stale",
        locked.place,
        name,
        `${name} is locked at ${locked.version}, which fails "${failed}".`,
      );
  }
}

/** A unit's providers are mostly those of a module that is not fetched, so they are left out. */
export async function checkUnit(audit: AuditContext, unit: Unit): Promise<void> {
  const { dir, place, source, requiredVersions } = unit;
  if (source) checkSource(audit, "terraform.source", source.address, undefined, source.place);
  if (!requiredVersions.some(({ constraint }) => hasUpperBound(constraint))) {
    const [own] = requiredVersions;
    const at = own?.place ?? unit.shared ?? place;
    const message = own
      ? `The version constraint "${own.constraint}" of ${rootLabel(dir)} has no upper bound.`
      : `There is no terraform_version_constraint for ${rootLabel(dir)}.`;
    if (unit.hasComputedSettings)
      audit.skip(at, `The version constraint of ${rootLabel(dir)} may be computed.`, "unpinned-runtime");
    else audit.report("unpinned-runtime", at, posix.dirname(at.file), message);
  }
  const lockFile = posix.join(dir, LOCK_FILE);
  if (!(await isCommitted(audit, lockFile)))
    audit.report("lockfile-missing", place, dir, `${lockFile} is not committed.`);
  audit.skip(undefined, "The providers of Terragrunt units are not read.");
}
