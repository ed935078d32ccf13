import { dehydrate, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { expect, test } from "vitest";
import { Preloaded } from "./preloaded";
import { useServerQuery } from "./use-server-query";

function Probe(): string {
  const [names, stacks] = [useServerQuery("accountNames", {}).data, useServerQuery("stackNames", {}).data];
  return `${names?.["1"]}, ${stacks?.length ?? "no"} stacks`;
}

// React renders with the same snapshot on the server as while it hydrates.
test("until a page is hydrated, a query gives what the server rendered with, whatever the cache has fetched since", () => {
  const [server, browser] = [new QueryClient(), new QueryClient()];
  server.setQueryData(["accountNames", {}], { "1": "preloaded" });
  browser.setQueryData(["accountNames", {}], { "1": "refetched" });
  browser.setQueryData(["stackNames", {}], [{}]);
  const page = createElement(Preloaded, { state: dehydrate(server), children: createElement(Probe) });
  expect(renderToString(createElement(QueryClientProvider, { client: browser }, page))).toBe("preloaded, no stacks");
});
