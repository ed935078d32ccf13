-- AlterTable
ALTER TABLE "SurgeryApproval" ADD COLUMN "grants" JSONB;
ALTER TABLE "SurgeryApproval" ADD COLUMN "tokenId" TEXT;

-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_Surgery" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "stackId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "status" TEXT NOT NULL DEFAULT 'planning',
    "request" JSONB,
    "undoesId" TEXT,
    "findingIds" TEXT NOT NULL DEFAULT '',
    "plan" TEXT,
    "hash" TEXT,
    "verdict" JSONB,
    "outcome" JSONB,
    "message" TEXT,
    "reason" TEXT,
    "requesterId" TEXT NOT NULL,
    "requestedBy" TEXT NOT NULL,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expiresAt" DATETIME NOT NULL,
    "finishedAt" DATETIME,
    "reviewedAt" DATETIME,
    "wantsReview" BOOLEAN NOT NULL DEFAULT false,
    "branchFate" TEXT,
    "news" TEXT,
    "lockCheckAt" DATETIME
);
INSERT INTO "new_Surgery" ("attempts", "createdAt", "expiresAt", "findingIds", "finishedAt", "hash", "id", "kind", "message", "outcome", "plan", "reason", "request", "requestedBy", "requesterId", "stackId", "status", "title", "undoesId", "verdict") SELECT "attempts", "createdAt", "expiresAt", "findingIds", "finishedAt", "hash", "id", "kind", "message", "outcome", "plan", "reason", "request", "requestedBy", "requesterId", "stackId", "status", "title", "undoesId", "verdict" FROM "Surgery";
DROP TABLE "Surgery";
ALTER TABLE "new_Surgery" RENAME TO "Surgery";
CREATE INDEX "Surgery_status_expiresAt_idx" ON "Surgery"("status", "expiresAt");
CREATE INDEX "Surgery_stackId_createdAt_idx" ON "Surgery"("stackId", "createdAt");
CREATE INDEX "Surgery_createdAt_idx" ON "Surgery"("createdAt");
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;
