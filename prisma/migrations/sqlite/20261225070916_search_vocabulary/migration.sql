-- DropIndex
DROP INDEX "Finding_state_severity_openedAt_idx";

-- DropIndex
DROP INDEX "Finding_state_resolvedAt_secondsOpen_idx";

-- CreateTable
CREATE TABLE "Vocabulary" (
    "stackId" TEXT NOT NULL PRIMARY KEY,
    "search" TEXT NOT NULL,
    CONSTRAINT "Vocabulary_stackId_fkey" FOREIGN KEY ("stackId") REFERENCES "Stack" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "Stack_health_idx" ON "Stack"("health");

-- CreateIndex
CREATE INDEX "Finding_state_severity_openedAt_id_idx" ON "Finding"("state", "severity", "openedAt", "id");

-- CreateIndex
CREATE INDEX "Finding_state_account_stackId_severity_idx" ON "Finding"("state", "account", "stackId", "severity");

-- CreateIndex
CREATE INDEX "Finding_state_secondsOpen_resolvedAt_idx" ON "Finding"("state", "secondsOpen", "resolvedAt");
