import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { withinLimits } from "./service-limits";

/** The most reads that are in flight at once, when 200 are asked for. */
async function peakOf(account: string, typeOf: (index: number) => string): Promise<number> {
  let [running, peak] = [0, 0];
  const read = async () => {
    peak = Math.max(peak, ++running);
    await nextTurn();
    running--;
  };
  await Promise.all(Array.from({ length: 200 }, (_, index) => withinLimits(account, typeOf(index), read)));
  return peak;
}

test("reads are bounded for each service and each account", async () => {
  expect(await peakOf("bounded", () => "aws_iam_role")).toBe(32);
  expect(await peakOf("bounded", (index) => `aws_service${index}_thing`)).toBe(64);
});

test("a throttled read is tried again, and slows only its own service, until that has recovered", async () => {
  const read = vi
    .fn()
    .mockRejectedValueOnce(new Error("api error Throttling: Rate exceeded"))
    .mockResolvedValue("read");
  const chance = vi.spyOn(Math, "random").mockReturnValue(0.99);
  expect(await withinLimits("throttled", "aws_iam_role", read, { firstWaitMs: 1 })).toBe("read");
  expect(await peakOf("throttled", () => "aws_iam_group")).toBe(16);
  expect(await peakOf("throttled", () => "aws_sqs_queue")).toBe(32);
  chance.mockReturnValue(0);
  expect(await peakOf("throttled", () => "aws_iam_group")).toBe(32);
  chance.mockRestore();
});

test.each([
  ["StatusCode: 429, api error TooManyRequestsException", 4],
  ["Invalid value for throttle_settings.throttling_burst_limit", 1],
])("%s is tried %i times", async (message, times) => {
  const read = vi.fn().mockRejectedValue(new Error(message));
  await expect(withinLimits(message, "aws_api_gateway_stage", read, { firstWaitMs: 1 })).rejects.toThrow(message);
  expect(read).toHaveBeenCalledTimes(times);
});
