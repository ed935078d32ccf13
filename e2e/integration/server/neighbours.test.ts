import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { db } from "../../../lib/server/runtime";
import { holdingsOf } from "../../../lib/server/stacks/neighbours";
import { tempFolder } from "../../support";
import { stateFile } from "../scan/fake-stack";
import { onEachDatabase } from "./installation";

onEachDatabase("other stacks' states", () => {
  test("are read again unless they were read after the scan was asked for", async () => {
    const folder = await tempFolder({ "terraform.tfstate": stateFile({ "aws_cloudwatch_log_group.old": {} }) });
    const path = join(folder, "terraform.tfstate");
    const backend = await db().backend.create({
      data: { name: "disk", type: "local", config: { type: "local", folder } },
    });
    const location = { type: "local", path, workspace: "default" };
    await db().stack.create({ data: { name: "app", subject: "app", settings: {}, backendId: backend.id, location } });
    const ids = async (since?: Date) => (await holdingsOf({}, since)).owned.map(({ id }) => id);

    expect(await ids()).toEqual(["old"]);
    await writeFile(path, stateFile({ "aws_cloudwatch_log_group.new": {} }));
    expect(await ids(new Date(0))).toEqual(["old"]);
    expect(await ids(new Date())).toEqual(["new"]);
  });
});
