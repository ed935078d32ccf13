-- AlterTable
ALTER TABLE "IgnoreRule" ADD COLUMN "file" TEXT;
