import { expect, test } from "vitest";
import { change, drifted, reportOf } from "../../e2e/integration/server/reports";
import { MASK } from "../report/types";
import { KnownSecrets } from "./known-secrets";

const KEY = 'planted"Key.1';

test("a known secret is hidden in values, keys, ids and messages, and what identifies a finding is kept", () => {
  const resource = {
    ...drifted(
      "aws_s3_bucket.production",
      change("description", { state: `uses ${KEY}`, live: "its successor" }),
      change(`tags.${KEY}`),
      change(`tags.${KEY}-2`),
      change("policy", { live: { Condition: { [KEY]: JSON.stringify([KEY]) } }, added: [{ type: KEY.toUpperCase() }] }),
    ),
    crn: "crn:aws:111111111111:us-east-1:aws_s3_bucket:logs-acme-acmes",
    notes: [`Could not read ${KEY}.`],
  };
  const report = new KnownSecrets([KEY, { site: ["acme"] }, "us-east-1", "production"]).report(reportOf([resource]));
  expect(JSON.stringify(report)).not.toMatch(/planted|successor/i);
  expect(report.resources[0]).toMatchObject({
    address: "aws_s3_bucket.production",
    region: "us-east-1",
    crn: `crn:aws:111111111111:us-east-1:aws_s3_bucket:logs-${MASK}-acmes`,
    changes: [
      { sensitive: true },
      { field: `tags.${MASK}` },
      { field: `tags.${MASK}1` },
      { field: "policy", state: "old" },
    ],
  });
});

test("source text keeps its lines", () => {
  expect(new KnownSecrets(["first line\nsecond"]).text("a\nfirst line\nsecond\nb")).toBe(`a\n${MASK}\n\nb`);
});
