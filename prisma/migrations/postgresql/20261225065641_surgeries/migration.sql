-- CreateTable
CREATE TABLE "Surgery" (
    "id" TEXT NOT NULL,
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
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expiresAt" TIMESTAMP(3) NOT NULL,
    "finishedAt" TIMESTAMP(3),

    CONSTRAINT "Surgery_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "SurgeryApproval" (
    "surgeryId" TEXT NOT NULL,
    "personId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "at" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "SurgeryApproval_pkey" PRIMARY KEY ("surgeryId","personId")
);

-- CreateTable
CREATE TABLE "SurgeryStep" (
    "surgeryId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "entry" JSONB NOT NULL,

    CONSTRAINT "SurgeryStep_pkey" PRIMARY KEY ("surgeryId","number")
);

-- CreateTable
CREATE TABLE "SurgerySecret" (
    "surgeryId" TEXT NOT NULL,
    "item" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,

    CONSTRAINT "SurgerySecret_pkey" PRIMARY KEY ("surgeryId","item")
);

-- CreateIndex
CREATE INDEX "Surgery_status_expiresAt_idx" ON "Surgery"("status", "expiresAt");

-- CreateIndex
CREATE INDEX "Surgery_stackId_createdAt_idx" ON "Surgery"("stackId", "createdAt");

-- CreateIndex
CREATE INDEX "Surgery_createdAt_idx" ON "Surgery"("createdAt");

-- AddForeignKey
ALTER TABLE "Surgery" ADD CONSTRAINT "Surgery_stackId_fkey" FOREIGN KEY ("stackId") REFERENCES "Stack"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "SurgeryApproval" ADD CONSTRAINT "SurgeryApproval_surgeryId_fkey" FOREIGN KEY ("surgeryId") REFERENCES "Surgery"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "SurgeryStep" ADD CONSTRAINT "SurgeryStep_surgeryId_fkey" FOREIGN KEY ("surgeryId") REFERENCES "Surgery"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "SurgerySecret" ADD CONSTRAINT "SurgerySecret_surgeryId_fkey" FOREIGN KEY ("surgeryId") REFERENCES "Surgery"("id") ON DELETE CASCADE ON UPDATE CASCADE;
