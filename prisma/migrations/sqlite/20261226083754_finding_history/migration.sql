-- AlterTable
ALTER TABLE "AuditEntry" ADD COLUMN "search" TEXT;
ALTER TABLE "AuditEntry" ADD COLUMN "subjects" JSONB;

-- DropTable
PRAGMA foreign_keys=off;
DROP TABLE "DailyCount";
PRAGMA foreign_keys=on;

-- CreateTable
CREATE TABLE "OpenSpan" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "findingId" TEXT NOT NULL,
    "stackId" TEXT NOT NULL,
    "fromDay" TEXT NOT NULL,
    "toDay" TEXT,
    CONSTRAINT "OpenSpan_findingId_fkey" FOREIGN KEY ("findingId") REFERENCES "Finding" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Occurrence" (
    "id" TEXT NOT NULL PRIMARY KEY,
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
    "openedAt" DATETIME NOT NULL,
    "lastSeenAt" DATETIME NOT NULL,
    "endedAt" DATETIME,
    "ending" TEXT
);

-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_ResourceVersion" (
    "stackId" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "fromScan" INTEGER NOT NULL,
    "toScan" INTEGER,
    "account" TEXT NOT NULL,
    "module" TEXT NOT NULL,
    "type" TEXT NOT NULL DEFAULT '',
    "region" TEXT NOT NULL DEFAULT '',
    "status" TEXT NOT NULL,
    "rank" INTEGER NOT NULL,
    "search" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "result" TEXT NOT NULL,

    PRIMARY KEY ("stackId", "key", "fromScan"),
    CONSTRAINT "ResourceVersion_stackId_fkey" FOREIGN KEY ("stackId") REFERENCES "Stack" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);
INSERT INTO "new_ResourceVersion" ("account", "fromScan", "hash", "key", "module", "rank", "result", "search", "stackId", "status", "toScan") SELECT "account", "fromScan", "hash", "key", "module", "rank", "result", "search", "stackId", "status", "toScan" FROM "ResourceVersion";
DROP TABLE "ResourceVersion";
ALTER TABLE "new_ResourceVersion" RENAME TO "ResourceVersion";
CREATE INDEX "ResourceVersion_stackId_toScan_account_module_rank_idx" ON "ResourceVersion"("stackId", "toScan", "account", "module", "rank");
CREATE INDEX "ResourceVersion_toScan_type_region_account_stackId_status_idx" ON "ResourceVersion"("toScan", "type", "region", "account", "stackId", "status");
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;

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

UPDATE "ResourceVersion" SET "type" = COALESCE("result"->>'type', ''), "region" = COALESCE("result"->>'region', '');

-- Only the new search column is filled. What the entries say stays as it was.
DROP TRIGGER "AuditEntry_no_update";
UPDATE "AuditEntry" SET "search" = replace(replace(replace(lower(
  "actorName" || ' ' || "action" || ' ' || "target" || ' ' || COALESCE("targetId", '') || ' ' || COALESCE(CAST("detail" AS TEXT), '')
), '%', '％'), '_', '＿'), '\', '＼');
CREATE TRIGGER "AuditEntry_no_update" BEFORE UPDATE ON "AuditEntry"
BEGIN SELECT RAISE(ABORT, 'The audit log is append-only'); END;

-- The days on which each finding was open, from its activity. One that appeared under an ignore rule was not open.
INSERT INTO "OpenSpan" ("id", "findingId", "stackId", "fromDay", "toDay")
SELECT e."id", f."id", f."stackId", substr(e."at", 1, 10), substr(e."nextAt", 1, 10)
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
