-- CreateTable
CREATE TABLE "EventQueue" (
    "address" TEXT NOT NULL PRIMARY KEY,
    "polledAt" DATETIME,
    "error" TEXT,
    "cursor" TEXT
);

-- CreateTable
CREATE TABLE "MalformedMessage" (
    "address" TEXT NOT NULL,
    "messageId" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "at" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,

    PRIMARY KEY ("address", "messageId")
);

-- CreateTable
CREATE TABLE "LastEvent" (
    "accountId" TEXT NOT NULL PRIMARY KEY,
    "address" TEXT NOT NULL,
    "happenedAt" DATETIME NOT NULL,
    "receivedAt" DATETIME NOT NULL,
    CONSTRAINT "LastEvent_accountId_fkey" FOREIGN KEY ("accountId") REFERENCES "Account" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "MalformedMessage_address_at_idx" ON "MalformedMessage"("address", "at");
