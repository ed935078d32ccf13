import { findProgram } from "../../lib/sandbox/tools";

export function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
  const found = process.env.CHROMIUM_PATH ?? names.map(findProgram).find(Boolean);
  if (!found) throw new Error("The tests need Chromium: `apt-get install chromium`, or set CHROMIUM_PATH.");
  return found;
}

/** Playwright's `launchOptions`, for a browser that stays on loopback. */
export function chromiumLaunchOptions() {
  return {
    executablePath: findChromium(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ],
  };
}
