import type { BrowserContext, Page, Request } from "@playwright/test";

/**
 * Collects what no page may do: leave loopback, lack a script, throw, log an error, or break the content security
 * policy. What a page says while it is being left is no fault, since the browser has cut off its loads.
 */
export function collectFaults(context: BrowserContext, faults: string[]) {
  const leaving = new Set<Page | null>();
  const pageLeftBy = (request: Request) => (request.isNavigationRequest() ? request.frame().page() : undefined);
  const add = (page: Page | null, text: string) => leaving.has(page) || faults.push(`${page?.url()}: ${text}`);

  context.on("request", (request) => {
    if (!/^(https?:\/\/(127\.0\.0\.1|localhost)[:/]|blob:|data:)/.test(request.url()))
      faults.push(`Request to ${request.url()}`);
    const page = pageLeftBy(request);
    if (page) leaving.add(page);
  });
  context.on("page", (page) => page.on("framenavigated", () => leaving.delete(page)));
  context.on("response", (response) => {
    if (response.status() >= 400 && /\/(monaco|_next)\//.test(response.url()))
      faults.push(`${response.url()} answered ${response.status()}`);
  });
  context.on("weberror", (error) => add(error.page(), error.error().message));
  context.on("console", (message) => {
    // Chromium itself logs each request that is refused or cut off, which journeys do on purpose.
    const isError =
      message.type() === "error" && !/^Failed to load resource: (net::|.* status of 4)/.test(message.text());
    if (isError || message.text().includes("Content Security Policy")) add(message.page(), message.text());
  });
}
