import semver from "semver";
import { currentSignal } from "../../base/cancel";
import { isUserError, UserError } from "../../base/user-error";
import { satisfiesConstraint } from "../../code/modules/version-constraint";
import { providerName } from "../../terraform/provider-source";
import type { InstalledProvider } from "../types";
import { isVersion, parseAddress, PLATFORM } from "./address";
import { checkAllowed, parseAllowedProvider } from "./allowed";
import { readCliConfig } from "./cli-config";
import { PackageStore } from "./package-store";
import { sourcesFor } from "./sources";
import { fitToState, type StateFit } from "./state-fit";
import type { InstallerOptions, PackageSource, ProviderInstaller, ProviderRequest } from "./types";

/** How many major versions are downloaded, newest first, in search of one that can read the state. */
const MAX_DOWNLOADS = 3;

/** Throws a `UserError` at once when an entry of `allowed` is malformed. */
export function providerInstaller(options: InstallerOptions): ProviderInstaller {
  const { cacheDir, env } = options;
  const allowed = (options.allowed ?? []).map(parseAllowedProvider);

  async function install(request: ProviderRequest, signal?: AbortSignal): Promise<InstalledProvider> {
    const { locked, checkout } = request;
    signal?.throwIfAborted();
    const address = parseAddress(locked?.source ?? request.source);
    checkAllowed(address, allowed);
    const config = await readCliConfig(env, address.host, checkout);
    const isPinned = !!locked?.hashes.length;
    const sources = await sourcesFor(address, cacheDir, { config, env, isPinned, signal });
    const store = new PackageStore(options, request, address, signal);
    await store.checkCache();
    const search = new Search(options, request, sources, store, signal);
    return locked ? search.lockedVersion(locked.version) : search.bestVersion();
  }

  return {
    install: (request, signal = currentSignal()) =>
      install(request, signal).catch((error: unknown) => {
        signal?.throwIfAborted();
        throw explained(error);
      }),
  };
}

/** One request's search through its sources. A source that fails is noted, and the next is tried. */
class Search {
  private readonly problems: UserError[] = [];

  constructor(
    private readonly options: InstallerOptions,
    private readonly request: ProviderRequest,
    private readonly sources: PackageSource[],
    private readonly store: PackageStore,
    private readonly signal?: AbortSignal,
  ) {}

  async lockedVersion(version: string): Promise<InstalledProvider> {
    const name = providerName(this.request.source);
    if (!isVersion(version)) {
      throw new UserError(`.terraform.lock.hcl has no valid version for ${name}. Run terraform init to mend it.`);
    }
    const provider = await this.obtain(version, this.sources);
    if (!provider) throw this.failure(version);
    const { tooOld } = await fitToState(provider, this.request.types, this.options.schemaOf);
    if (!tooOld) return provider;
    throw new UserError(
      `${name} ${version}, which .terraform.lock.hcl names, ${tooOld}. Run terraform init -upgrade and commit the lock file.`,
      "conflict",
    );
  }

  async bestVersion(): Promise<InstalledProvider> {
    const local = this.sources.filter(({ host }) => !host);
    const provider = (await this.closest(local)) ?? (await this.downloaded());
    if (provider) return provider;
    const { constraints } = this.request;
    throw this.failure(constraints.length > 0 ? `"${constraints.join(", ")}"` : "");
  }

  private async downloaded(): Promise<InstalledProvider | undefined> {
    const versions = await this.versionsIn(this.sources.filter(({ host }) => host));
    const majors = versions.map((version) => semver.major(version, { loose: true }));
    const newestOfEach = versions.filter((_, at) => majors[at] !== majors[at - 1]).slice(0, MAX_DOWNLOADS);
    for (const version of newestOfEach) {
      // A download that fails or is refused is no reason to settle for an older major version.
      const provider = await this.obtain(version, this.sources);
      const fit = provider && (await this.fit(provider));
      if (!fit || fit.tooOld) return undefined;
      if (!fit.unsuited) return provider;
    }
    return undefined;
  }

  /** Of the versions that can read the state, the one most like the version that wrote it. The newest wins a tie. */
  private async closest(sources: PackageSource[]): Promise<InstalledProvider | undefined> {
    let best: { provider: InstalledProvider; distance: number } | undefined;
    for (const version of await this.versionsIn(sources)) {
      const provider = await this.obtain(version, sources);
      const fit = provider && (await this.fit(provider));
      if (fit?.tooOld) break;
      if (!provider || !fit || fit.unsuited) continue;
      if (!best || fit.distance < best.distance) best = { provider, distance: fit.distance };
      if (fit.distance === 0) break;
    }
    return best?.provider;
  }

  private async fit(provider: InstalledProvider): Promise<StateFit | undefined> {
    const fit = await this.attempt(() => fitToState(provider, this.request.types, this.options.schemaOf));
    const reason = fit?.tooOld ?? fit?.unsuited;
    const advice = "Commit the .terraform.lock.hcl that the stack was applied with.";
    if (reason) this.problems.push(new UserError(`Version ${provider.version} ${reason}. ${advice}`, "conflict"));
    return fit;
  }

  /** Those that the constraints allow, newest first. */
  private async versionsIn(sources: PackageSource[]): Promise<string[]> {
    const lists = await Promise.all(sources.map((source) => this.attempt(() => source.versions())));
    const constraint = this.request.constraints.join(",");
    const versions = [...new Set(lists.flatMap((list) => list ?? []))];
    return semver.rsort(
      versions.filter((version) => isVersion(version) && satisfiesConstraint(version, constraint)),
      { loose: true },
    );
  }

  private async obtain(version: string, sources: PackageSource[]): Promise<InstalledProvider | undefined> {
    for (const source of sources) {
      for (const location of (await this.attempt(() => source.find(version))) ?? []) {
        const provider = await this.attempt(() => this.store.open(location, version));
        if (provider) return provider;
      }
    }
    return undefined;
  }

  private async attempt<T>(work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      this.signal?.throwIfAborted();
      const problem = explained(error);
      if (!isUserError(problem)) throw problem;
      this.problems.push(problem);
      return undefined;
    }
  }

  private failure(wanted: string): UserError {
    const subject = `The provider ${providerName(this.request.source)} ${wanted}`.trimEnd();
    const [cause] = this.problems;
    if (cause) {
      const reasons = new Set(this.problems.map(({ message }) => message));
      return new UserError(`${subject} cannot be used. ${[...reasons].join(" ")}`, cause.code, { cause });
    }
    // On a server everyone who sees the stack reads this, so it names no folder.
    const hosts = [...new Set(this.sources.flatMap(({ host }) => host ?? []))];
    const places = ["on this machine", ...hosts.map((host) => `at ${host}`)].join(" or ");
    return new UserError(
      `${subject} was not found for ${PLATFORM} ${places}. Check its name and version, or add it to a mirror that Terraform's CLI configuration names.`,
      "not-found",
    );
  }
}

/** A full disk or a folder that may not be written is the user's to mend. */
function explained(error: unknown): unknown {
  if (!(error instanceof Error && "syscall" in error)) return error;
  const advice = "Check that path and the free space, or set SUTURE_PROVIDERS_DIR to another folder.";
  return new UserError(`A provider's files cannot be used (${error.message}). ${advice}`, "unavailable", {
    cause: error,
  });
}
