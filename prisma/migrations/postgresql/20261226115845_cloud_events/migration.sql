-- AlterTable
ALTER TABLE "Stack" ADD COLUMN     "lastRereadAt" TIMESTAMP(3);

-- AlterTable
ALTER TABLE "Finding" ADD COLUMN     "unannounced" BOOLEAN NOT NULL DEFAULT false;

-- CreateTable
CREATE TABLE "SeenEvent" (
    "id" TEXT NOT NULL,
    "account" TEXT NOT NULL,
    "receivedAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "SeenEvent_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "StackEvent" (
    "stackId" TEXT NOT NULL,
    "eventId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "at" TIMESTAMP(3) NOT NULL,
    "account" TEXT NOT NULL DEFAULT '',
    "region" TEXT NOT NULL DEFAULT '',
    "service" TEXT NOT NULL DEFAULT '',
    "action" TEXT NOT NULL DEFAULT '',
    "actor" JSONB,
    "addresses" JSONB NOT NULL,

    CONSTRAINT "StackEvent_pkey" PRIMARY KEY ("stackId","eventId")
);

-- CreateTable
CREATE TABLE "Reread" (
    "stackId" TEXT NOT NULL,
    "target" TEXT NOT NULL,
    "dueAt" TIMESTAMP(3),
    "since" TIMESTAMP(3),
    "until" TIMESTAMP(3) NOT NULL,
    "applyAt" TIMESTAMP(3),
    "heldSince" TIMESTAMP(3),
    "asked" INTEGER NOT NULL DEFAULT 0,
    "answered" INTEGER NOT NULL DEFAULT 0,
    "rounds" INTEGER NOT NULL DEFAULT 0,
    "readAt" TIMESTAMP(3),
    "failures" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "Reread_pkey" PRIMARY KEY ("stackId","target")
);

-- CreateTable
CREATE TABLE "ResourceName" (
    "stackId" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "address" TEXT NOT NULL,
    "account" TEXT NOT NULL,
    "region" TEXT NOT NULL,
    "role" TEXT NOT NULL,

    CONSTRAINT "ResourceName_pkey" PRIMARY KEY ("stackId","address","key","account","region")
);

-- CreateTable
CREATE TABLE "IndexedState" (
    "stackId" TEXT NOT NULL,
    "version" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "retryAt" TIMESTAMP(3),

    CONSTRAINT "IndexedState_pkey" PRIMARY KEY ("stackId")
);

-- CreateIndex
CREATE INDEX "SeenEvent_account_receivedAt_idx" ON "SeenEvent"("account", "receivedAt");

-- CreateIndex
CREATE INDEX "SeenEvent_receivedAt_idx" ON "SeenEvent"("receivedAt");

-- CreateIndex
CREATE INDEX "StackEvent_stackId_at_idx" ON "StackEvent"("stackId", "at");

-- CreateIndex
CREATE INDEX "StackEvent_at_idx" ON "StackEvent"("at");

-- CreateIndex
CREATE INDEX "Reread_dueAt_idx" ON "Reread"("dueAt");

-- CreateIndex
CREATE INDEX "ResourceName_key_account_idx" ON "ResourceName"("key", "account");

-- AddForeignKey
ALTER TABLE "StackEvent" ADD CONSTRAINT "StackEvent_stackId_fkey" FOREIGN KEY ("stackId") REFERENCES "Stack"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Reread" ADD CONSTRAINT "Reread_stackId_fkey" FOREIGN KEY ("stackId") REFERENCES "Stack"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ResourceName" ADD CONSTRAINT "ResourceName_stackId_fkey" FOREIGN KEY ("stackId") REFERENCES "Stack"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "IndexedState" ADD CONSTRAINT "IndexedState_stackId_fkey" FOREIGN KEY ("stackId") REFERENCES "Stack"("id") ON DELETE CASCADE ON UPDATE CASCADE;
