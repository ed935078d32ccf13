-- CreateTable
CREATE TABLE "Surgery" (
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
    "finishedAt" DATETIME,
    CONSTRAINT "Surgery_stackId_fkey" FOREIGN KEY ("stackId") REFERENCES "Stack" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "SurgeryApproval" (
    "surgeryId" TEXT NOT NULL,
    "personId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "at" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,

    PRIMARY KEY ("surgeryId", "personId"),
    CONSTRAINT "SurgeryApproval_surgeryId_fkey" FOREIGN KEY ("surgeryId") REFERENCES "Surgery" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "SurgeryStep" (
    "surgeryId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "entry" JSONB NOT NULL,

    PRIMARY KEY ("surgeryId", "number"),
    CONSTRAINT "SurgeryStep_surgeryId_fkey" FOREIGN KEY ("surgeryId") REFERENCES "Surgery" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "SurgerySecret" (
    "surgeryId" TEXT NOT NULL,
    "item" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,

    PRIMARY KEY ("surgeryId", "item"),
    CONSTRAINT "SurgerySecret_surgeryId_fkey" FOREIGN KEY ("surgeryId") REFERENCES "Surgery" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "Surgery_status_expiresAt_idx" ON "Surgery"("status", "expiresAt");

-- CreateIndex
CREATE INDEX "Surgery_stackId_createdAt_idx" ON "Surgery"("stackId", "createdAt");

-- CreateIndex
CREATE INDEX "Surgery_createdAt_idx" ON "Surgery"("createdAt");
