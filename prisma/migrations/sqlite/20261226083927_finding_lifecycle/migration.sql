-- AlterTable
ALTER TABLE "Scan" ADD COLUMN "scope" TEXT;

-- CreateTable
CREATE TABLE "StackWarning" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "stackId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "message" TEXT NOT NULL,
    "at" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    CONSTRAINT "StackWarning_stackId_fkey" FOREIGN KEY ("stackId") REFERENCES "Stack" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_Finding" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "stackId" TEXT NOT NULL,
    "address" TEXT NOT NULL,
    "field" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "account" TEXT NOT NULL,
    "region" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "cause" TEXT,
    "severity" INTEGER NOT NULL,
    "author" TEXT,
    "state" TEXT NOT NULL DEFAULT 'open',
    "search" TEXT NOT NULL,
    "summary" TEXT NOT NULL,
    "detail" TEXT NOT NULL,
    "scanId" TEXT NOT NULL,
    "firstSeenAt" DATETIME NOT NULL,
    "lastSeenAt" DATETIME NOT NULL,
    "openedAt" DATETIME NOT NULL,
    "regressed" BOOLEAN NOT NULL DEFAULT false,
    "lastCleanScanId" TEXT,
    "lastCleanAt" DATETIME,
    "resolvedAt" DATETIME,
    "secondsOpen" INTEGER,
    "resolution" TEXT,
    "stray" BOOLEAN NOT NULL DEFAULT false,
    "ignoredByCode" BOOLEAN NOT NULL DEFAULT false,
    "notified" JSONB,
    "actor" JSONB,
    "actorDueAt" DATETIME,
    "assigneeId" TEXT,
    "ignoreRuleId" TEXT,
    CONSTRAINT "Finding_stackId_fkey" FOREIGN KEY ("stackId") REFERENCES "Stack" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "Finding_assigneeId_fkey" FOREIGN KEY ("assigneeId") REFERENCES "User" ("id") ON DELETE SET NULL ON UPDATE CASCADE,
    CONSTRAINT "Finding_ignoreRuleId_fkey" FOREIGN KEY ("ignoreRuleId") REFERENCES "IgnoreRule" ("id") ON DELETE SET NULL ON UPDATE CASCADE
);
INSERT INTO "new_Finding" ("account", "actor", "actorDueAt", "address", "assigneeId", "author", "cause", "detail", "field", "firstSeenAt", "id", "ignoreRuleId", "lastCleanAt", "lastCleanScanId", "lastSeenAt", "openedAt", "region", "regressed", "resolvedAt", "scanId", "search", "secondsOpen", "severity", "stackId", "state", "status", "summary", "type") SELECT "account", "actor", "actorDueAt", "address", "assigneeId", "author", "cause", "detail", "field", "firstSeenAt", "id", "ignoreRuleId", "lastCleanAt", "lastCleanScanId", "lastSeenAt", "openedAt", "region", "regressed", "resolvedAt", "scanId", "search", "secondsOpen", "severity", "stackId", "state", "status", "summary", "type" FROM "Finding";
DROP TABLE "Finding";
ALTER TABLE "new_Finding" RENAME TO "Finding";
CREATE INDEX "Finding_state_severity_openedAt_id_idx" ON "Finding"("state", "severity", "openedAt", "id");
CREATE INDEX "Finding_state_account_stackId_severity_idx" ON "Finding"("state", "account", "stackId", "severity");
CREATE INDEX "Finding_state_secondsOpen_resolvedAt_idx" ON "Finding"("state", "secondsOpen", "resolvedAt");
CREATE INDEX "Finding_stackId_state_idx" ON "Finding"("stackId", "state");
CREATE INDEX "Finding_ignoreRuleId_idx" ON "Finding"("ignoreRuleId");
CREATE INDEX "Finding_actorDueAt_idx" ON "Finding"("actorDueAt");
CREATE UNIQUE INDEX "Finding_stackId_address_field_key" ON "Finding"("stackId", "address", "field");
CREATE TABLE "new_IgnoreRule" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "stackId" TEXT,
    "address" TEXT NOT NULL,
    "field" TEXT NOT NULL,
    "isPattern" BOOLEAN NOT NULL,
    "coversCritical" BOOLEAN NOT NULL DEFAULT true,
    "seen" JSONB,
    "reason" TEXT NOT NULL,
    "expiresAt" DATETIME,
    "createdBy" TEXT NOT NULL,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    CONSTRAINT "IgnoreRule_stackId_fkey" FOREIGN KEY ("stackId") REFERENCES "Stack" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);
INSERT INTO "new_IgnoreRule" ("address", "createdAt", "createdBy", "expiresAt", "field", "id", "isPattern", "reason", "stackId") SELECT "address", "createdAt", "createdBy", "expiresAt", "field", "id", "isPattern", "reason", "stackId" FROM "IgnoreRule";
DROP TABLE "IgnoreRule";
ALTER TABLE "new_IgnoreRule" RENAME TO "IgnoreRule";
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;

-- CreateIndex
CREATE INDEX "StackWarning_stackId_idx" ON "StackWarning"("stackId");
