-- AlterTable
ALTER TABLE "Finding" ADD COLUMN "actorDueAt" DATETIME;

-- CreateIndex
CREATE INDEX "Finding_actorDueAt_idx" ON "Finding"("actorDueAt");
