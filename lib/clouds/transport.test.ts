import { expect, onTestFinished, test, vi } from "vitest";
import { createTransport } from "./transport";

test("a rate limit does not wait for a date that was set back", async () => {
  onTestFinished(() => void vi.useRealTimers());
  const transport = createTransport({});
  const send = () => transport.send({ key: "set back", perSecond: 100 }, async () => "sent");
  await send();
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() - 3_600_000 });
  expect(await send()).toBe("sent");
});
