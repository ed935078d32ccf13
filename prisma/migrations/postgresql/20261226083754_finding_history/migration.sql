-- AlterTable
ALTER TABLE "AuditEntry" ADD COLUMN     "search" TEXT,
ADD COLUMN     "subjects" JSONB;

-- AlterTable
ALTER TABLE "ResourceVersion" ADD COLUMN     "region" TEXT NOT NULL DEFAULT '',
ADD COLUMN     "type" TEXT NOT NULL DEFAULT '';

-- DropTable
DROP TABLE "DailyCount";

-- CreateTable
CREATE TABLE "OpenSpan" (
    "id" TEXT NOT NULL,
    "findingId" TEXT NOT NULL,
    "stackId" TEXT NOT NULL,
    "fromDay" TEXT NOT NULL,
    "toDay" TEXT,

    CONSTRAINT "OpenSpan_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Occurrence" (
    "id" TEXT NOT NULL,
    "findingId" TEXT NOT NULL,
    "stackId" TEXT NOT NULL,
    "labels" TEXT NOT NULL,
    "address" TEXT NOT NULL,
    "field" TEXT NOT NULL,
    "account" TEXT NOT NULL,
    "region" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "cause" TEXT,
    "severity" INTEGER NOT NULL,
    "summary" TEXT NOT NULL,
    "author" TEXT,
    "actor" JSONB,
    "openedAt" TIMESTAMP(3) NOT NULL,
    "lastSeenAt" TIMESTAMP(3) NOT NULL,
    "endedAt" TIMESTAMP(3),
    "ending" TEXT,

    CONSTRAINT "Occurrence_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "OpenSpan_findingId_idx" ON "OpenSpan"("findingId");

-- CreateIndex
CREATE INDEX "OpenSpan_toDay_fromDay_stackId_idx" ON "OpenSpan"("toDay", "fromDay", "stackId");

-- CreateIndex
CREATE INDEX "Occurrence_stackId_endedAt_idx" ON "Occurrence"("stackId", "endedAt");

-- CreateIndex
CREATE INDEX "Occurrence_findingId_idx" ON "Occurrence"("findingId");

-- CreateIndex
CREATE INDEX "Occurrence_openedAt_idx" ON "Occurrence"("openedAt");

-- CreateIndex
CREATE INDEX "ResourceVersion_toScan_type_region_account_stackId_status_idx" ON "ResourceVersion"("toScan", "type", "region", "account", "stackId", "status");

-- AddForeignKey
ALTER TABLE "OpenSpan" ADD CONSTRAINT "OpenSpan_findingId_fkey" FOREIGN KEY ("findingId") REFERENCES "Finding"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- PostgreSQL's JSON refuses half of a surrogate pair, so those escapes are defused first.
UPDATE "ResourceVersion" SET "type" = COALESCE(regexp_replace("result", '\\u[dD]', '\\u0', 'g')::json->>'type', ''), "region" = COALESCE(regexp_replace("result", '\\u[dD]', '\\u0', 'g')::json->>'region', '');

-- Only the new search column is filled. What the entries say stays as it was.
ALTER TABLE "AuditEntry" DISABLE TRIGGER "AuditEntry_append_only";
UPDATE "AuditEntry" SET "search" = replace(replace(replace(lower(
  "actorName" || ' ' || "action" || ' ' || "target" || ' ' || COALESCE("targetId", '') || ' ' || COALESCE(CAST("detail" AS TEXT), '')
), '%', '％'), '_', '＿'), '\', '＼');
ALTER TABLE "AuditEntry" ENABLE TRIGGER "AuditEntry_append_only";

-- The days on which each finding was open, from its activity. One that appeared under an ignore rule was not open.
INSERT INTO "OpenSpan" ("id", "findingId", "stackId", "fromDay", "toDay")
SELECT e."id", f."id", f."stackId", to_char(e."at", 'YYYY-MM-DD'), to_char(e."nextAt", 'YYYY-MM-DD')
FROM (
  SELECT *, LEAD("at") OVER w AS "nextAt", LEAD("kind") OVER w AS "nextKind"
  FROM "FindingEvent" WHERE "kind" IN ('opened', 'regressed', 'unignored', 'ignored', 'resolved')
  WINDOW w AS (PARTITION BY "findingId" ORDER BY "at", "id")
) e JOIN "Finding" f ON f."id" = e."findingId"
WHERE e."kind" IN ('opened', 'regressed', 'unignored')
  AND (e."nextKind" IN ('ignored', 'resolved') OR (e."nextKind" IS NULL AND f."state" = 'open'));

-- Each finding's latest appearance.
INSERT INTO "Occurrence" ("id", "findingId", "stackId", "labels", "address", "field", "account", "region", "status", "cause", "severity", "summary", "author", "actor", "openedAt", "lastSeenAt", "endedAt", "ending")
SELECT f."id", f."id", f."stackId", s."labels", f."address", f."field", f."account", f."region", f."status", f."cause", f."severity", f."summary", f."author", f."actor", f."openedAt", f."lastSeenAt", f."resolvedAt", CASE WHEN f."state" = 'resolved' THEN 'resolved' END
FROM "Finding" f JOIN "Stack" s ON s."id" = f."stackId";

-- Its earlier ones, of which the activity kept the times and the summary.
INSERT INTO "Occurrence" ("id", "findingId", "stackId", "labels", "address", "field", "account", "region", "status", "severity", "summary", "openedAt", "lastSeenAt", "endedAt", "ending")
SELECT e."id", f."id", f."stackId", s."labels", f."address", f."field", f."account", f."region", f."status", f."severity", COALESCE(e."text", f."summary"), e."at", e."at", e."nextAt", 'resolved'
FROM (
  SELECT *, LEAD("at") OVER w AS "nextAt", LEAD("kind", 2) OVER w AS "laterKind"
  FROM "FindingEvent" WHERE "kind" IN ('opened', 'regressed', 'resolved')
  WINDOW w AS (PARTITION BY "findingId" ORDER BY "at", "id")
) e JOIN "Finding" f ON f."id" = e."findingId" JOIN "Stack" s ON s."id" = f."stackId"
WHERE e."kind" <> 'resolved' AND e."laterKind" = 'regressed';
