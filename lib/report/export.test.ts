import { expect, test } from "vitest";
import type { Digest } from "./digest";
import { exportDigest } from "./export";

const location = { file: "envs/my app/main.tf", line: 3, commit: "abc1234def" };
const digest: Digest = {
  formatVersion: 1,
  title: "1 open finding",
  createdAt: "2026-01-05T10:00:00.000Z",
  stacks: [
    {
      name: "@app",
      scannedAt: null,
      files: [],
      commits: {
        abc1234def: {
          sha: "abc1234def",
          author: "+team",
          email: "",
          date: "",
          subject: "<img src=x> | [a](b)\n# title",
        },
      },
      resources: [
        {
          address: 'aws_instance.web["a"]',
          type: "aws_instance",
          status: "drift",
          changes: [
            {
              field: "tags.Name",
              declared: " -2;=1+1",
              state: null,
              live: '=cmd("calc")',
              cause: "cloud",
              source: location,
            },
          ],
        },
        { address: "aws_vpc.main", type: "aws_vpc", status: "unchecked", reason: "Denied.", changes: [] },
      ],
    },
  ],
};

test("no CSV cell can run as a formula", () => {
  const [, finding, unchecked] = exportDigest(digest, "csv").body.split("\r\n");
  for (const cell of [`"'@app"`, `"' -2;=1+1"`, `"'=cmd(""calc"")"`, `"'+team"`, `"envs/my app/main.tf",3`])
    expect(finding).toContain(cell);
  expect(unchecked).toMatch(/"aws_vpc.main".*"unchecked".*"Denied."/);
});

test("Markdown keeps markup as text, and one finding on one row", () => {
  const { body } = exportDigest(digest, "md");
  expect(body).toContain("abc1234 \\<img src=x\\> \\| \\[a\\]\\(b\\) \\# title |\n");
  expect(body).toContain("- aws\\_vpc.main: Denied.");
});

test("SARIF has the line, and lists what was not checked", () => {
  const [run] = JSON.parse(exportDigest(digest, "sarif").body).runs;
  expect(run.results).toMatchObject([
    {
      ruleId: "drift",
      level: "note",
      locations: [
        { physicalLocation: { artifactLocation: { uri: "envs/my%20app/main.tf" }, region: { startLine: 3 } } },
      ],
    },
  ]);
  expect(run.invocations[0].toolExecutionNotifications).toMatchObject([{ message: { text: "aws_vpc.main: Denied." } }]);
});
