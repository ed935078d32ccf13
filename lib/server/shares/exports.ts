import { z } from "zod";
import { EXPORT_FORMATS, exportDigest } from "../../report/export";
import { byId, query } from "../access/operation";
import { findingFilterSchema } from "../findings/filter";
import { digestOf } from "./digest";

const format = z.enum(EXPORT_FORMATS).default("json");

export const exportScan = query("read", byId.extend({ format }), async (actor, { id, format }) =>
  exportDigest(await digestOf(actor, "read", { kind: "scan", id }), format),
);

export const exportFinding = query("read", byId.extend({ format }), async (actor, { id, format }) =>
  exportDigest(await digestOf(actor, "read", { kind: "finding", id }), format),
);

export const exportFindings = query(
  "read",
  findingFilterSchema.extend({ format }),
  async (actor, { format, ...filter }) =>
    exportDigest(await digestOf(actor, "read", { kind: "findings", filter }), format),
);
