-- AlterTable
ALTER TABLE "Scan" ADD COLUMN     "scope" TEXT;

-- AlterTable
ALTER TABLE "Finding" ADD COLUMN     "ignoredByCode" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "notified" JSONB,
ADD COLUMN     "resolution" TEXT,
ADD COLUMN     "stray" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "IgnoreRule" ADD COLUMN     "coversCritical" BOOLEAN NOT NULL DEFAULT true,
ADD COLUMN     "seen" JSONB;

-- CreateTable
CREATE TABLE "StackWarning" (
    "id" TEXT NOT NULL,
    "stackId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "message" TEXT NOT NULL,
    "at" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "StackWarning_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "StackWarning_stackId_idx" ON "StackWarning"("stackId");

-- AddForeignKey
ALTER TABLE "StackWarning" ADD CONSTRAINT "StackWarning_stackId_fkey" FOREIGN KEY ("stackId") REFERENCES "Stack"("id") ON DELETE CASCADE ON UPDATE CASCADE;
