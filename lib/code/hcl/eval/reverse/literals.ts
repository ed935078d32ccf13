/** Where there is no expression to follow, as for a variable file or a Terragrunt input, provenance finds the literal. */
import { isConstant } from "../../syntax/nodes";
import { encodedIn } from "../nearest";
import { homeOf } from "../trace";
import { literalOf } from "../values/provenance";
import { isMapping, type Value } from "../values/value";
import { granted, isWhole, keyFor, memberAt, rewriteAt, setTo, wishOf, within } from "./place";
import type { Aim, Place, Ways } from "./place";

const CODE_FILE = /\.(tf|tofu|tfvars|hcl)(\.json)?$/;

export function* throughLiterals(given: Value, around: Place, aim: Aim): Ways {
  const place = { ...around, isConstant: true };
  const value = isWhole(aim) ? given : encodedIn(given);
  const node = literalOf(value.from);
  if (node?.type === "block") return;
  const [step] = aim.path;
  const member = step === undefined ? undefined : memberAt(value, step);
  if (member) return yield* throughLiterals(member, place, within(aim));
  if (isMapping(value) && !isWhole(aim)) {
    const [home, name] = [homeOf(value), step ?? keyFor(aim, value.entries.keys())];
    const inner = step === undefined ? setTo(aim.value, aim) : within(aim);
    if (home && typeof name === "string" && aim.value !== null)
      yield* rewriteAt(home, place, aim, { action: "set", name }, granted(inner));
    return;
  }
  if (!node) return;
  if (node.file.isYaml) {
    if (isWhole(aim) && "value" in value && typeof aim.value !== "object")
      yield* rewriteAt(node, place, aim, { action: "replace-yaml" }, aim.value);
  } else if (isWhole(aim) || value.kind === "null") {
    if (aim.value === null) yield* rewriteAt(node, place, aim, { action: "remove" });
    if (isConstant(node)) yield* rewriteAt(node, place, aim, { action: "replace" }, granted(aim));
  } else if (value.kind === "string") {
    const isFile = !CODE_FILE.test(node.file.path);
    yield* rewriteAt(node, place, aim, { action: "document", wish: wishOf(aim), isFile, isTemplate: !isFile });
  } else if (node.type === "tuple" && step === undefined) {
    yield* rewriteAt(node, place, aim, { action: "append" }, aim.value);
  }
}
