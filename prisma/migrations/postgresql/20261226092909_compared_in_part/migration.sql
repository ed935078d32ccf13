-- AlterTable
ALTER TABLE "ResourceVersion" ADD COLUMN     "inPart" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "Tally" ADD COLUMN     "inPart" INTEGER NOT NULL DEFAULT 0;
