import fc from "fast-check";
import { expect, test } from "vitest";
import { auditEntry, PLANTED, published } from "../../../../e2e/integration/events/records";
import type { ChangeEvent } from "../../events";
import { parseMessage } from "./message";

const eventOf = (call: object, more = {}) => parseMessage(published(auditEntry(call, more))).events[0] as ChangeEvent;
const ROBOT = "deploy@shop-prod.iam.gserviceaccount.com";

test("an entry becomes an event", () => {
  expect(eventOf({}, { insertId: "a1" })).toEqual({
    kind: "change",
    cloud: "gcp",
    id: "shop-prod/2026-01-05T10:00:00.123456789Z/a1",
    time: "2026-01-05T10:00:00.123Z",
    account: "shop-prod",
    region: "",
    service: "compute",
    action: "v1.compute.instances.setLabels",
    actor: { person: "on-call@example.com", principal: "on-call@example.com", via: "console" },
    candidates: ["projects/shop-prod/zones/europe-west1-b/instances/web", "web", "4242", PLANTED],
  });
});

test("a long operation counts at its end", () => {
  const counts = (flags: object) => Boolean(eventOf({}, { operation: { id: "op-1", ...flags } }));
  expect([{ first: true }, {}, { last: true }, { first: true, last: true }].map(counts)).toEqual([
    false,
    false,
    true,
    true,
  ]);
});

test.each([
  ["a failed call", auditEntry({ status: { code: 7 } })],
  ["a failed operation", auditEntry({}, { severity: "ERROR" })],
  ["a read", auditEntry({}, { logName: "projects/shop-prod/logs/cloudaudit.googleapis.com%2Fdata_access" })],
  ["a folder's entry", auditEntry({}, { logName: "folders/1/logs/cloudaudit.googleapis.com%2Factivity" })],
  ["a cluster's own write", auditEntry({ serviceName: "k8s.io" })],
])("%s gives nothing, and is not malformed", (_, entry) => {
  expect(parseMessage(published(entry))).toEqual({ events: [] });
});

test.each([
  [{ principalEmail: ROBOT }, ROBOT],
  [
    {
      principalEmail: ROBOT,
      serviceAccountDelegationInfo: [{ firstPartyPrincipal: { principalEmail: "a@example.com" } }],
    },
    "a@example.com",
  ],
  [
    { principalSubject: "principal://iam.googleapis.com/locations/global/workforcePools/staff/subject/on-call" },
    "on-call",
  ],
  [{}, undefined],
])("the person behind %j is %s", (authenticationInfo, person) => {
  expect(eventOf({ authenticationInfo }).actor.person).toBe(person);
});

test.each([
  ["google-cloud-sdk gcloud/490.0.0 command/gcloud.compute.instances.update,gzip(gfe)", "cli"],
  ["Terraform/1.9.0 terraform-provider-google/7.0.0,gzip(gfe)", "terraform"],
  ["Terraform/1.9.0 terraform-provider-google/7.0.0 app/suture,gzip(gfe)", "suture"],
  ["suture,gzip(gfe)", "suture"],
  ["google-api-go-client/0.5", "tool"],
])("a call by %s came through %s", (callerSuppliedUserAgent, via) => {
  expect(eventOf({ requestMetadata: { callerSuppliedUserAgent } }).actor.via).toBe(via);
});

test("only a bucket's finished write counts, once for each generation", () => {
  const written = (eventType: string, objectGeneration: string) =>
    parseMessage({
      publishTime: "2026-01-05T10:00:00Z",
      attributes: { eventType, bucketId: "states", objectId: "prod/default.tfstate", objectGeneration },
    }).events;
  const [first] = written("OBJECT_FINALIZE", "1");
  expect(first).toMatchObject({ kind: "state", cloud: "gcp", bucket: "states", key: "prod/default.tfstate" });
  expect(written("OBJECT_FINALIZE", "1")).toEqual([first]);
  expect(written("OBJECT_FINALIZE", "2")[0]!.id).not.toBe(first!.id);
  expect(written("OBJECT_DELETE", "1")).toEqual([]);
});

test("whatever a message holds, it gives whole events or a reason, and its request stays in `candidates`", () => {
  const damage = (of: object) => fc.dictionary(fc.constantFrom(...Object.keys(of)), fc.jsonValue(), { maxKeys: 2 });
  const entries = fc
    .tuple(damage(auditEntry().protoPayload), damage(auditEntry()))
    .map(([call, more]) => published(auditEntry(call, more)));
  const others = fc.record({ data: fc.jsonValue(), attributes: fc.jsonValue() });
  const holds = (message: unknown) => {
    const parsed = parseMessage(message as never);
    for (const { id, time } of parsed.events) expect([id.length > 0, Date.parse(time) > 0]).toEqual([true, true]);
    expect(JSON.stringify(parsed, (key, value) => (key === "candidates" ? undefined : value))).not.toContain(PLANTED);
  };
  fc.assert(fc.property(fc.oneof(entries, others, fc.jsonValue()), holds), { seed: 1, numRuns: 400 });
});
