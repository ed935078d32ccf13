-- AlterTable
ALTER TABLE "Finding" ADD COLUMN     "actorDueAt" TIMESTAMP(3);

-- CreateIndex
CREATE INDEX "Finding_actorDueAt_idx" ON "Finding"("actorDueAt");
