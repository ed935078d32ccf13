import { z } from "zod";
import { paging, query } from "../access/operation";
import { db } from "../runtime";

export const auditLog = query("administer", z.object(paging), async (_actor, { offset, limit }) => ({
  items: await db().auditEntry.findMany({ orderBy: [{ at: "desc" }, { id: "desc" }], skip: offset, take: limit }),
  total: await db().auditEntry.count(),
}));
