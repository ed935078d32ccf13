-- CreateTable
CREATE TABLE "EventQueue" (
    "address" TEXT NOT NULL,
    "polledAt" TIMESTAMP(3),
    "error" TEXT,
    "cursor" TEXT,

    CONSTRAINT "EventQueue_pkey" PRIMARY KEY ("address")
);

-- CreateTable
CREATE TABLE "MalformedMessage" (
    "address" TEXT NOT NULL,
    "messageId" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "at" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "MalformedMessage_pkey" PRIMARY KEY ("address","messageId")
);

-- CreateTable
CREATE TABLE "LastEvent" (
    "accountId" TEXT NOT NULL,
    "address" TEXT NOT NULL,
    "happenedAt" TIMESTAMP(3) NOT NULL,
    "receivedAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "LastEvent_pkey" PRIMARY KEY ("accountId")
);

-- CreateIndex
CREATE INDEX "MalformedMessage_address_at_idx" ON "MalformedMessage"("address", "at");

-- AddForeignKey
ALTER TABLE "LastEvent" ADD CONSTRAINT "LastEvent_accountId_fkey" FOREIGN KEY ("accountId") REFERENCES "Account"("id") ON DELETE CASCADE ON UPDATE CASCADE;
