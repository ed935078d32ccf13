import { MultiBar, type SingleBar } from "cli-progress";
import type { InstallProgress } from "../providers/install/types";
import { providerName } from "../terraform/provider-source";

/** Shows a bar for each download on a terminal, and one plain line for each elsewhere. */
export function providerProgress(
  stream: NodeJS.WritableStream & { isTTY?: boolean } = process.stderr,
): (progress: InstallProgress) => void {
  const running = new Map<string, SingleBar | undefined>();
  let bars: MultiBar | undefined;

  return ({ source, version, receivedBytes, totalBytes, done }) => {
    const title = `Downloading the provider ${providerName(source)} ${version}`;
    if (!running.has(title)) {
      const size = totalBytes ? ` (${megabytes(totalBytes)} MB)` : "";
      if (stream.isTTY) bars ??= new MultiBar({ stream, barsize: 20, linewrap: true });
      else stream.write(`${title}${size}\n`);
      const format = totalBytes ? `${title} [{bar}] {received}/${megabytes(totalBytes)} MB` : `${title} {received} MB`;
      running.set(title, bars?.create(totalBytes ?? 0, 0, { received: 0 }, { format }));
    }
    running.get(title)?.update(receivedBytes, { received: megabytes(receivedBytes) });
    if (done) running.delete(title);
    if (running.size > 0) return;
    bars?.stop();
    bars = undefined;
  };
}

function megabytes(bytes: number): number {
  return Math.ceil(bytes / 1024 ** 2);
}
