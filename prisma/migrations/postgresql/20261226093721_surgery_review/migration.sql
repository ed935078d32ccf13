-- AlterTable
ALTER TABLE "Surgery" ADD COLUMN     "branchFate" TEXT,
ADD COLUMN     "lockCheckAt" TIMESTAMP(3),
ADD COLUMN     "news" TEXT,
ADD COLUMN     "reviewedAt" TIMESTAMP(3),
ADD COLUMN     "wantsReview" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "SurgeryApproval" ADD COLUMN     "grants" JSONB,
ADD COLUMN     "tokenId" TEXT;
