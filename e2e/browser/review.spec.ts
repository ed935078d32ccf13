import { reviewedEstate } from "../integration/reviews/estate";
import { callServerAction } from "../integration/server/http";
import { expect, expectAccessible, expectNoSidewaysScroll, test, visit } from "./fixtures";

test("a pull request is warned of a hotfix, and its comment turns clean after Accept", async ({
  admin: page,
  sandbox,
}) => {
  const cookie = (await page.context().cookies()).map(({ name, value }) => `${name}=${value}`).join("; ");
  const call = async (name: string, input: object) => {
    const { result } = await callServerAction(sandbox.url, "runAction", [name, input], { cookie });
    expect(result.error).toBeUndefined();
    return result.value;
  };
  // The emulator knows an account by its key's id alone.
  const accounts = await (await page.request.get("/api/query/accounts?input={}")).json();
  const { endpoint, read } = accounts.find(({ name }) => name === "production").config;
  const credentials = { accessKeyId: read.accessKeyId, secretAccessKey: "any" };
  const estate = await reviewedEstate(
    "github",
    { endpoint, region: "us-east-1", credentials, forcePathStyle: true },
    call,
  );
  const { hosted, ids } = estate;
  const comments = () => hosted.comments.map(({ body }) => body);
  try {
    await visit(page, `/repositories/${ids.repository}/reviews`);
    await page.getByRole("button", { name: "Set up reviews" }).click();
    await page.getByLabel("Review pull requests").check();
    await page.getByLabel("Block the merge").check();
    await page.getByRole("button", { name: "Save" }).click();
    await expect(page.getByText("No open requests")).toBeVisible();

    await estate.setDays(731);
    await estate.push("add-output");
    await hosted.open({ title: "Add an output", branch: "add-output" });
    expect((await fetch(estate.webhook())).status).toBe(202);
    await expect.poll(comments).toEqual([expect.stringMatching(/would undo 1 live change[^]*\/findings\//)]);
    await expect.poll(() => hosted.statuses.at(-1)?.state).toBe("failure");

    await page.getByRole("link", { name: "Add an output" }).click();
    await expect(page.getByRole("row", { name: /Undoes.*retention_in_days.*731.*7/ })).toBeVisible();
    await page.setViewportSize({ width: 375, height: 750 });
    await expectAccessible(page);
    await expectNoSidewaysScroll(page);

    await visit(page, /\/findings\/[\w-]+/.exec(comments()[0])![0]);
    await page.getByRole("button", { name: "Accept on its branch" }).click();
    await expect(page.getByText("Pushes one commit to the existing branch add-output")).toBeVisible();
    await page.getByRole("button", { name: "Request approval" }).click();
    await page.getByRole("button", { name: "Approve", exact: true }).click();
    await expect(page.getByRole("status").filter({ hasText: /Committed \w+ on the branch add-output/ })).toBeVisible();
    await expect.poll(comments).toEqual([expect.stringContaining("undoes no live change. It keeps 1 live change")]);
    await expect.poll(() => hosted.statuses.at(-1)).toMatchObject({ sha: hosted.requests[0].head, state: "success" });
    expect(estate.faults).toEqual([]);
  } finally {
    await call("removeStack", { id: ids.stack });
    await call("removeRepository", { id: ids.repository });
    await call("removeBackend", { id: ids.backend });
    await estate.stop();
  }
});
