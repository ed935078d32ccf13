-- AlterTable
ALTER TABLE "Stack" ADD COLUMN "lastRereadAt" DATETIME;

-- CreateTable
CREATE TABLE "SeenEvent" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "account" TEXT NOT NULL,
    "receivedAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP
);

-- CreateTable
CREATE TABLE "StackEvent" (
    "stackId" TEXT NOT NULL,
    "eventId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "at" DATETIME NOT NULL,
    "account" TEXT NOT NULL DEFAULT '',
    "region" TEXT NOT NULL DEFAULT '',
    "service" TEXT NOT NULL DEFAULT '',
    "action" TEXT NOT NULL DEFAULT '',
    "actor" JSONB,
    "addresses" JSONB NOT NULL,

    PRIMARY KEY ("stackId", "eventId"),
    CONSTRAINT "StackEvent_stackId_fkey" FOREIGN KEY ("stackId") REFERENCES "Stack" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Reread" (
    "stackId" TEXT NOT NULL,
    "target" TEXT NOT NULL,
    "dueAt" DATETIME,
    "since" DATETIME,
    "until" DATETIME NOT NULL,
    "applyAt" DATETIME,
    "heldSince" DATETIME,
    "asked" INTEGER NOT NULL DEFAULT 0,
    "answered" INTEGER NOT NULL DEFAULT 0,
    "rounds" INTEGER NOT NULL DEFAULT 0,
    "readAt" DATETIME,
    "failures" INTEGER NOT NULL DEFAULT 0,

    PRIMARY KEY ("stackId", "target"),
    CONSTRAINT "Reread_stackId_fkey" FOREIGN KEY ("stackId") REFERENCES "Stack" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "ResourceName" (
    "stackId" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "address" TEXT NOT NULL,
    "account" TEXT NOT NULL,
    "region" TEXT NOT NULL,
    "role" TEXT NOT NULL,

    PRIMARY KEY ("stackId", "address", "key", "account", "region"),
    CONSTRAINT "ResourceName_stackId_fkey" FOREIGN KEY ("stackId") REFERENCES "Stack" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "IndexedState" (
    "stackId" TEXT NOT NULL PRIMARY KEY,
    "version" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "retryAt" DATETIME,
    CONSTRAINT "IndexedState_stackId_fkey" FOREIGN KEY ("stackId") REFERENCES "Stack" ("id") ON DELETE CASCADE ON UPDATE CASCADE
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
    "unannounced" BOOLEAN NOT NULL DEFAULT false,
    "assigneeId" TEXT,
    "ignoreRuleId" TEXT,
    CONSTRAINT "Finding_stackId_fkey" FOREIGN KEY ("stackId") REFERENCES "Stack" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "Finding_assigneeId_fkey" FOREIGN KEY ("assigneeId") REFERENCES "User" ("id") ON DELETE SET NULL ON UPDATE CASCADE,
    CONSTRAINT "Finding_ignoreRuleId_fkey" FOREIGN KEY ("ignoreRuleId") REFERENCES "IgnoreRule" ("id") ON DELETE SET NULL ON UPDATE CASCADE
);
INSERT INTO "new_Finding" ("account", "actor", "actorDueAt", "address", "assigneeId", "author", "cause", "detail", "field", "firstSeenAt", "id", "ignoreRuleId", "ignoredByCode", "lastCleanAt", "lastCleanScanId", "lastSeenAt", "notified", "openedAt", "region", "regressed", "resolution", "resolvedAt", "scanId", "search", "secondsOpen", "severity", "stackId", "state", "status", "stray", "summary", "type") SELECT "account", "actor", "actorDueAt", "address", "assigneeId", "author", "cause", "detail", "field", "firstSeenAt", "id", "ignoreRuleId", "ignoredByCode", "lastCleanAt", "lastCleanScanId", "lastSeenAt", "notified", "openedAt", "region", "regressed", "resolution", "resolvedAt", "scanId", "search", "secondsOpen", "severity", "stackId", "state", "status", "stray", "summary", "type" FROM "Finding";
DROP TABLE "Finding";
ALTER TABLE "new_Finding" RENAME TO "Finding";
CREATE INDEX "Finding_state_severity_openedAt_id_idx" ON "Finding"("state", "severity", "openedAt", "id");
CREATE INDEX "Finding_state_account_stackId_severity_idx" ON "Finding"("state", "account", "stackId", "severity");
CREATE INDEX "Finding_state_secondsOpen_resolvedAt_idx" ON "Finding"("state", "secondsOpen", "resolvedAt");
CREATE INDEX "Finding_stackId_state_idx" ON "Finding"("stackId", "state");
CREATE INDEX "Finding_ignoreRuleId_idx" ON "Finding"("ignoreRuleId");
CREATE INDEX "Finding_actorDueAt_idx" ON "Finding"("actorDueAt");
CREATE UNIQUE INDEX "Finding_stackId_address_field_key" ON "Finding"("stackId", "address", "field");
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;

-- CreateIndex
CREATE INDEX "SeenEvent_account_receivedAt_idx" ON "SeenEvent"("account", "receivedAt");

-- CreateIndex
CREATE INDEX "SeenEvent_receivedAt_idx" ON "SeenEvent"("receivedAt");

-- CreateIndex
CREATE INDEX "StackEvent_stackId_at_idx" ON "StackEvent"("stackId", "at");

-- CreateIndex
CREATE INDEX "StackEvent_at_idx" ON "StackEvent"("at");

-- CreateIndex
CREATE INDEX "Reread_dueAt_idx" ON "Reread"("dueAt");

-- CreateIndex
CREATE INDEX "ResourceName_key_account_idx" ON "ResourceName"("key", "account");
