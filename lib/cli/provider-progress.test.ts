import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { providerProgress } from "./provider-progress";

const MB = 1024 ** 2;

function outputOf(isTTY: boolean): string {
  const stream = Object.assign(new PassThrough(), { isTTY, columns: 100 });
  const report = providerProgress(stream);
  for (const part of [1, 2, 4]) {
    const download = { source: "registry.terraform.io/hashicorp/aws", version: "6.0.0", totalBytes: 4 * MB };
    report({ ...download, receivedBytes: part * MB, done: part === 4 });
  }
  return String(stream.read());
}

test("a log gets one plain line", () => {
  expect(outputOf(false)).toBe("Downloading the provider hashicorp/aws 6.0.0 (4 MB)\n");
});

test("a terminal gets a bar that ends full", () => {
  expect(outputOf(true)).toContain(`Downloading the provider hashicorp/aws 6.0.0 [${"=".repeat(20)}] 4/4 MB`);
});
