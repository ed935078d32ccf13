import { posix } from "node:path";
import { otherBlocks } from "../code/hcl/config/module";
import { rangeOf, staticString } from "../code/hcl/syntax/nodes";
import { assembleUnit } from "../code/terragrunt/load-unit";
import { UNIT_FILE } from "../code/terragrunt/paths";
import type { AuditContext } from "./audit-context";
import type { Root } from "./roots";
import type { Place } from "./types";
import { versionFilesFor } from "./version-files";

export interface Unit extends Pick<Root, "dir" | "place" | "requiredVersions" | "versionFiles"> {
  /** Absent for a folder of the repository. The address is empty when only a run can tell it. */
  source?: { address: string; place: Place };
  /** The file that it shares with other units, where one setting mends them all. */
  shared?: Place;
  /** A constraint, or code that may hold one, is only known in the run. */
  hasComputedSettings: boolean;
}

export async function readUnits(audit: AuditContext, dirs: string[]): Promise<Unit[]> {
  const units: Unit[] = [];
  for (const dir of dirs) {
    const unit = await audit.attempt(posix.join(dir, UNIT_FILE), () => readUnit(audit, dir));
    if (unit) units.push(unit);
  }
  return units;
}

async function readUnit(audit: AuditContext, dir: string): Promise<Unit> {
  const { tree } = audit;
  const { unit, source, module, generated } = await assembleUnit(tree, dir, {});
  const name = "terraform_version_constraint";
  const layer = unit.layers.findLast(({ body }) => body.attributes.has(name));
  const value = layer?.setting(layer.body, name);
  const requiredVersions = otherBlocks(module, "terraform").flatMap(({ attributes }) => {
    const node = attributes.get("required_version");
    return node ? [{ constraint: staticString(node.value) ?? "", place: rangeOf(node.file.generator ?? node) }] : [];
  });
  if (layer && value?.kind === "string")
    requiredVersions.unshift({ constraint: value.value, place: rangeOf(layer.body.attributes.get(name)!) });
  const place = { file: unit.path, line: 1 };
  return {
    dir,
    place,
    requiredVersions,
    versionFiles: versionFilesFor(audit, dir),
    source:
      "dir" in source
        ? undefined
        : { address: "address" in source ? source.address : "", place: source.node ? rangeOf(source.node) : place },
    shared: unit.layers.length > 1 ? { file: unit.layers[0]!.path, line: 1 } : undefined,
    hasComputedSettings: value?.kind === "unknown" || generated.incomplete !== undefined,
  };
}
