-- AlterTable
ALTER TABLE "Surgery" ADD COLUMN     "reviewId" TEXT;

-- CreateTable
CREATE TABLE "ForgePoll" (
    "repositoryId" TEXT NOT NULL,
    "dueAt" TIMESTAMP(3) NOT NULL,
    "polledAt" TIMESTAMP(3),
    "pausedUntil" TIMESTAMP(3),
    "error" TEXT,

    CONSTRAINT "ForgePoll_pkey" PRIMARY KEY ("repositoryId")
);

-- CreateTable
CREATE TABLE "Review" (
    "id" TEXT NOT NULL,
    "repositoryId" TEXT NOT NULL,
    "project" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "title" TEXT NOT NULL,
    "url" TEXT NOT NULL,
    "author" TEXT NOT NULL,
    "base" TEXT NOT NULL,
    "branch" TEXT NOT NULL,
    "head" TEXT NOT NULL,
    "isFork" BOOLEAN NOT NULL,
    "state" TEXT NOT NULL DEFAULT 'open',
    "status" TEXT NOT NULL DEFAULT 'queued',
    "message" TEXT,
    "round" INTEGER NOT NULL DEFAULT 0,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "dueAt" TIMESTAMP(3),
    "reviewedHead" TEXT,
    "reviewedAt" TIMESTAMP(3),
    "commentId" TEXT,
    "postedStatus" TEXT,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "endedAt" TIMESTAMP(3),

    CONSTRAINT "Review_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ReviewedStack" (
    "reviewId" TEXT NOT NULL,
    "stackId" TEXT NOT NULL,
    "result" TEXT NOT NULL,
    "drift" TEXT NOT NULL,
    "scannedFor" TEXT NOT NULL DEFAULT '',

    CONSTRAINT "ReviewedStack_pkey" PRIMARY KEY ("reviewId","stackId")
);

-- CreateIndex
CREATE INDEX "Review_dueAt_idx" ON "Review"("dueAt");

-- CreateIndex
CREATE UNIQUE INDEX "Review_repositoryId_project_number_key" ON "Review"("repositoryId", "project", "number");

-- CreateIndex
CREATE INDEX "ReviewedStack_stackId_idx" ON "ReviewedStack"("stackId");

-- AddForeignKey
ALTER TABLE "ForgePoll" ADD CONSTRAINT "ForgePoll_repositoryId_fkey" FOREIGN KEY ("repositoryId") REFERENCES "Repository"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Review" ADD CONSTRAINT "Review_repositoryId_fkey" FOREIGN KEY ("repositoryId") REFERENCES "Repository"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ReviewedStack" ADD CONSTRAINT "ReviewedStack_reviewId_fkey" FOREIGN KEY ("reviewId") REFERENCES "Review"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ReviewedStack" ADD CONSTRAINT "ReviewedStack_stackId_fkey" FOREIGN KEY ("stackId") REFERENCES "Stack"("id") ON DELETE CASCADE ON UPDATE CASCADE;
