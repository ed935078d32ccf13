-- AlterTable
ALTER TABLE "Delivery" ADD COLUMN "refused" JSONB;

-- CreateTable
CREATE TABLE "RemovedStack" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "name" TEXT NOT NULL,
    "labels" TEXT NOT NULL,
    "accounts" TEXT NOT NULL,
    "settings" JSONB NOT NULL,
    "removedAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP
);

-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_Session" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "token" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "expiresAt" DATETIME NOT NULL,
    "ipAddress" TEXT,
    "userAgent" TEXT,
    "bySignOn" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" DATETIME NOT NULL,
    CONSTRAINT "Session_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);
INSERT INTO "new_Session" ("createdAt", "expiresAt", "id", "ipAddress", "token", "updatedAt", "userAgent", "userId") SELECT "createdAt", "expiresAt", "id", "ipAddress", "token", "updatedAt", "userAgent", "userId" FROM "Session";
DROP TABLE "Session";
ALTER TABLE "new_Session" RENAME TO "Session";
CREATE UNIQUE INDEX "Session_token_key" ON "Session"("token");
CREATE INDEX "Session_userId_idx" ON "Session"("userId");
CREATE TABLE "new_Invitation" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "kind" TEXT NOT NULL,
    "tokenHash" TEXT NOT NULL,
    "email" TEXT,
    "grants" JSONB NOT NULL,
    "createdById" TEXT NOT NULL DEFAULT 'system',
    "expiresAt" DATETIME NOT NULL,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP
);
INSERT INTO "new_Invitation" ("createdAt", "email", "expiresAt", "grants", "id", "kind", "tokenHash") SELECT "createdAt", "email", "expiresAt", "grants", "id", "kind", "tokenHash" FROM "Invitation";
DROP TABLE "Invitation";
ALTER TABLE "new_Invitation" RENAME TO "Invitation";
CREATE UNIQUE INDEX "Invitation_tokenHash_key" ON "Invitation"("tokenHash");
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
    "finishedAt" DATETIME
);
INSERT INTO "new_Surgery" ("attempts", "createdAt", "expiresAt", "findingIds", "finishedAt", "hash", "id", "kind", "message", "outcome", "plan", "reason", "request", "requestedBy", "requesterId", "stackId", "status", "title", "undoesId", "verdict") SELECT "attempts", "createdAt", "expiresAt", "findingIds", "finishedAt", "hash", "id", "kind", "message", "outcome", "plan", "reason", "request", "requestedBy", "requesterId", "stackId", "status", "title", "undoesId", "verdict" FROM "Surgery";
DROP TABLE "Surgery";
ALTER TABLE "new_Surgery" RENAME TO "Surgery";
CREATE INDEX "Surgery_status_expiresAt_idx" ON "Surgery"("status", "expiresAt");
CREATE INDEX "Surgery_stackId_createdAt_idx" ON "Surgery"("stackId", "createdAt");
CREATE INDEX "Surgery_createdAt_idx" ON "Surgery"("createdAt");
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;

-- Only single sign-on made sessions that last less than a day.
UPDATE "Session" SET "bySignOn" = true WHERE julianday("expiresAt") - julianday("createdAt") < 1;

-- The audit log knows who made each link. One whose maker is no longer an admin ends here.
UPDATE "Invitation" SET "createdById" = COALESCE((
    SELECT "actorId" FROM "AuditEntry"
    WHERE "action" IN ('user.invited', 'user.reset-link-made') AND "target" = "Invitation"."email"
    ORDER BY "at" DESC LIMIT 1), 'system');
DELETE FROM "Invitation" WHERE "createdById" <> 'system'
    AND "createdById" NOT IN (SELECT "id" FROM "User" WHERE "grants" LIKE '%"admin"%');
