-- DropForeignKey
ALTER TABLE "Surgery" DROP CONSTRAINT "Surgery_stackId_fkey";

-- AlterTable
ALTER TABLE "Session" ADD COLUMN     "bySignOn" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "Invitation" ADD COLUMN     "createdById" TEXT NOT NULL DEFAULT 'system';

-- AlterTable
ALTER TABLE "Delivery" ADD COLUMN     "refused" JSONB;

-- CreateTable
CREATE TABLE "RemovedStack" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "labels" TEXT NOT NULL,
    "accounts" TEXT NOT NULL,
    "settings" JSONB NOT NULL,
    "removedAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "RemovedStack_pkey" PRIMARY KEY ("id")
);

-- Only single sign-on made sessions that last less than a day.
UPDATE "Session" SET "bySignOn" = true WHERE "expiresAt" - "createdAt" < INTERVAL '1 day';

-- The audit log knows who made each link. One whose maker is no longer an admin ends here.
UPDATE "Invitation" SET "createdById" = COALESCE((
    SELECT "actorId" FROM "AuditEntry"
    WHERE "action" IN ('user.invited', 'user.reset-link-made') AND "target" = "Invitation"."email"
    ORDER BY "at" DESC LIMIT 1), 'system');
DELETE FROM "Invitation" WHERE "createdById" <> 'system'
    AND "createdById" NOT IN (SELECT "id" FROM "User" WHERE "grants"::text LIKE '%"admin"%');
