/** Turns a package's location into a verified provider, unpacking it into our cache when it is a zip. */
import { constants, existsSync } from "node:fs";
import { access, mkdir, readFile, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { UserError } from "../../base/user-error";
import type { InstalledProvider } from "../types";
import { addressPath, PLATFORM, type ProviderAddress } from "./address";
import { refuseCommitted } from "./committed";
import { download } from "./download";
import { exclusively } from "./exclusive";
import { sha256 } from "../../secrets/encryption";
import { FileDigests, filesIn, h1Of, stampOf } from "./hashes";
import { cacheSource, type CacheSource } from "./local-sources";
import type { InstallerOptions, PackageLocation, ProviderRequest } from "./types";
import { unzip } from "./unzip";

type Folder = Extract<PackageLocation, { kind: "folder" }>;

const MAX_SCRIPT_BYTES = 16 * 1024;

export class PackageStore {
  private readonly cache: CacheSource;
  private readonly digests: FileDigests;

  constructor(
    private readonly options: InstallerOptions,
    private readonly request: ProviderRequest,
    private readonly address: ProviderAddress,
    private readonly signal?: AbortSignal,
  ) {
    this.cache = cacheSource(options.cacheDir, address);
    this.digests = new FileDigests(options.cacheDir, signal);
  }

  /** A CI job may keep the cache in its checkout, where a committed link could send our writes anywhere. */
  checkCache(): Promise<void> {
    const folders = ["digests", "drafts", "locks"].map((name) => join(this.options.cacheDir, name));
    return refuseCommitted(folders, this.request.checkout);
  }

  async open(location: PackageLocation, version: string): Promise<InstalledProvider> {
    if (location.kind === "folder") return this.openFolder(location, version);
    const { cacheDir } = this.options;
    const written = [this.cache.versionFolder(version)];
    await refuseCommitted(location.kind === "zip" ? [location.path, ...written] : written, this.request.checkout);
    return exclusively(cacheDir, `${addressPath(this.address)} ${version}`, this.signal, async (name) => {
      // Whoever held the lock before us may have done the work.
      for (const cached of await this.cache.find(version)) {
        const provider = await this.open(cached, version).catch(() => undefined);
        if (provider) return provider;
      }
      const draft = join(cacheDir, "drafts", name);
      const removeDraft = (): Promise<void> => rm(draft, { recursive: true, force: true });
      await removeDraft();
      await mkdir(draft, { recursive: true, mode: 0o700 });
      return this.openFolder(await this.unpack(location, version, draft).finally(removeDraft), version);
    });
  }

  private async unpack(location: Exclude<PackageLocation, Folder>, version: string, draft: string): Promise<Folder> {
    const { signal } = this;
    const isLocal = location.kind === "zip";
    const zip = isLocal ? location.path : join(draft, "package.zip");
    const label = isLocal ? location.path : `The download from ${location.url.host}`;
    const report = { source: this.request.source, version };
    const published = isLocal ? [`zh:${await this.digests.of(zip)}`] : location.hashes;
    const expected = published.find((hash) => hash.startsWith("zh:"));
    // Otherwise a lock file that does not fit would cost a download at every scan.
    const knownH1 = expected && (await this.digests.h1OfZip(expected));
    if (knownH1) this.checkLock(label, { zh: expected, h1: knownH1 });

    const onProgress: Parameters<typeof download>[2] = (it) => this.options.onProgress?.({ ...report, ...it });
    const zh = isLocal ? expected! : `zh:${await download(location, zip, onProgress, signal)}`;
    const tampered = (): UserError =>
      new UserError(
        `${label} does not match its published checksum, so it was refused. Try again; if it stays so, it may have been tampered with.`,
        "forbidden",
      );
    // Where the zip's own hash can decide, a bad one is never opened.
    if (!published.some((hash) => hash.startsWith("h1:")) && !matches(published, [zh])) throw tampered();
    const files = await unzip(zip, join(draft, "files"), label, signal);
    const unpackedFrom = { zh, h1: h1Of(files) };
    if (!matches(published, [zh, unpackedFrom.h1])) throw tampered();
    this.programAmong([...files.keys()], label);
    await this.digests.rememberZip(unpackedFrom);
    this.checkLock(label, unpackedFrom);

    const path = this.cache.folderFor(version, unpackedFrom);
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    // Only a damaged copy can be there.
    await rm(path, { recursive: true, force: true });
    await rename(join(draft, "files"), path);
    for (const [name, fileDigest] of files) await this.digests.remember(join(path, name), fileDigest);
    return { kind: "folder", path, unpackedFrom };
  }

  private async openFolder({ path, unpackedFrom }: Folder, version: string): Promise<InstalledProvider> {
    const names = await filesIn(path);
    await refuseCommitted([path, ...names.map((name) => join(path, name))], this.request.checkout);
    const binary = join(path, this.programAmong(names, path));
    const files = new Map<string, string>();
    for (const name of names) files.set(name, await this.digests.of(join(path, name)));
    const h1 = h1Of(files);
    if (unpackedFrom && unpackedFrom.h1 !== h1)
      throw new UserError(`${path} changed after it was installed. Delete it.`);
    this.checkLock(path, { ...unpackedFrom, h1 });
    await access(binary, constants.X_OK).catch((cause: unknown) => {
      throw new UserError(`${binary} may not be run. Make it executable.`, "forbidden", { cause });
    });
    const hash = sha256([h1, ...(await wrappedPrograms(binary))].join("\n"));
    return { source: this.request.source, version, binary, hash };
  }

  private checkLock(label: string, { h1, zh }: { h1: string; zh?: string }): void {
    const locked = this.request.locked?.hashes ?? [];
    if (matches(locked, zh ? [h1, zh] : [h1])) return;
    const hasZipHashes = locked.some((hash) => hash.startsWith("zh:"));
    const addPlatform = `If the lock file was made on another platform, run terraform providers lock -platform=${PLATFORM} and commit it`;
    const advice = !zh
      ? `An unpacked provider can match only an h1: hash. ${addPlatform}, or use a packed mirror.`
      : hasZipHashes
        ? "It is not the package that was locked. Find out which of the two was changed."
        : `${addPlatform}.`;
    throw new UserError(`${label} matches no hash in .terraform.lock.hcl. ${advice}`, "forbidden");
  }

  /** Terraform's rule: the first file at the top whose name is the provider's, perhaps with a version after it. */
  private programAmong(names: string[], label: string): string {
    const prefix = `terraform-provider-${this.address.type}`;
    const name = names.toSorted().find((it) => it.startsWith(prefix) && /^([_.][^/]*)?$/.test(it.slice(prefix.length)));
    if (!name) throw new UserError(`${label} holds no program named ${prefix}. Replace it.`, "not-found");
    return name;
  }
}

function matches(expected: string[], actual: string[]): boolean {
  return expected.length === 0 || actual.some((hash) => expected.includes(hash));
}

/** A launcher script stays the same when the program that it starts is replaced, so that program's stamp counts. */
async function wrappedPrograms(binary: string): Promise<string[]> {
  const text = (await stat(binary)).size <= MAX_SCRIPT_BYTES ? await readFile(binary, "utf8") : "";
  const [, , quoted, bare] = /^#![^]*?\bexec +(?:(["'])(\/.*?)\1|(\/\S+))/.exec(text) ?? [];
  const program = quoted ?? bare;
  return program && existsSync(program) ? [await stampOf(program)] : [];
}
