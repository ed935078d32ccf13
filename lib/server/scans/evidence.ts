import { type Inspection, locationsOf } from "../../report/inspection";
import type { CommitInfo, Evidence, ResourceResult } from "../../report/types";
import { sha256 } from "../../secrets/encryption";
import { chunks } from "../db/chunks";
import type { Scan, Tx } from "../db/client";
import { db } from "../runtime";
import type { ScanRef } from "./resource-versions";

/** `Evidence` with a hash in place of each text. It is stored like one of those texts. */
interface EvidenceIndex extends Evidence {
  commits: Record<string, CommitInfo>;
}

interface PreparedEvidence {
  hash: string;
  texts: Map<string, string>;
}

type ScanEvidence = Pick<Scan, "stackId" | "evidence">;

export function prepareEvidence(evidence: Evidence, commits: Record<string, CommitInfo>): PreparedEvidence {
  const texts = new Map<string, string>();
  const keep = (text: string): string => {
    const hash = sha256(text);
    texts.set(hash, text);
    return hash;
  };
  const index: EvidenceIndex = {
    files: Object.fromEntries(Object.entries(evidence.files).map(([file, text]) => [file, keep(text)])),
    diffs: evidence.diffs.map((diff) => ({ ...diff, before: keep(diff.before), after: keep(diff.after) })),
    commits,
  };
  return { hash: keep(JSON.stringify(index)), texts };
}

export async function storeEvidence(tx: Tx, { stackId, number }: ScanRef, { texts }: PreparedEvidence): Promise<void> {
  for (const hashes of chunks([...texts.keys()], 200)) {
    const kept = await tx.source.updateManyAndReturn({
      where: { stackId, hash: { in: hashes } },
      data: { lastScan: number },
      select: { hash: true },
    });
    const fresh = hashes.filter((hash) => !kept.some((row) => row.hash === hash));
    await tx.source.createMany({
      data: fresh.map((hash) => ({ stackId, hash, lastScan: number, text: texts.get(hash)! })),
    });
  }
}

async function readTexts(stackId: string, hashes: string[]): Promise<Map<string, string>> {
  const rows = await db().source.findMany({ where: { stackId, hash: { in: hashes } } });
  return new Map(rows.map((row) => [row.hash, row.text]));
}

export async function readIndex(scan: ScanEvidence | null): Promise<EvidenceIndex> {
  const text = scan?.evidence ? (await readTexts(scan.stackId, [scan.evidence])).get(scan.evidence) : undefined;
  return text ? (JSON.parse(text) as EvidenceIndex) : { files: {}, diffs: [], commits: {} };
}

/** The files, commits and diffs that these resources point at. Empty once the scan has been pruned. */
export async function evidenceFor(
  scan: ScanEvidence | null,
  resources: ResourceResult[],
): Promise<Pick<Inspection, "files" | "diffs" | "commits">> {
  const index = await readIndex(scan);
  const locations = resources.flatMap(locationsOf);
  const paths = new Set(locations.map(({ file }) => file));
  const shas = new Set(locations.map(({ commit }) => commit));
  const blamed = new Set(locations.map(({ commit, file }) => `${commit} ${file}`));
  const files = Object.entries(index.files).filter(([file]) => paths.has(file));
  const diffs = index.diffs.filter(({ commit, file }) => blamed.has(`${commit} ${file}`));
  const hashes = [...files.map(([, hash]) => hash), ...diffs.flatMap(({ before, after }) => [before, after])];
  const texts = await readTexts(scan?.stackId ?? "", hashes);
  return {
    files: files.map(([file, hash]) => ({ file, firstLine: 1, text: texts.get(hash) ?? "" })),
    diffs: diffs.map((diff) => ({ ...diff, before: texts.get(diff.before) ?? "", after: texts.get(diff.after) ?? "" })),
    commits: Object.fromEntries(Object.entries(index.commits).filter(([sha]) => shas.has(sha))),
  };
}
