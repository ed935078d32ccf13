-- CreateTable
CREATE TABLE "Milestone" (
    "stackId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "at" DATETIME NOT NULL,
    "text" TEXT NOT NULL,
    "author" TEXT,

    PRIMARY KEY ("stackId", "kind", "key"),
    CONSTRAINT "Milestone_stackId_fkey" FOREIGN KEY ("stackId") REFERENCES "Stack" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);
