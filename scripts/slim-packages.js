// Every scan loads these two, and most of each is what Suture never calls.
import { dirname } from "node:path";

const SLIM = [
  // Its messages in fifty languages.
  [/node_modules[\\/]zod[\\/]v4[\\/]locales[\\/]index\.js$/, 'export { default as en } from "./en.js";'],
  // Its own fetch, WebSocket, caches and mocks.
  [
    /node_modules[\\/]undici[\\/]index\.js$/,
    `Object.assign(require("./lib/dispatcher/dispatcher").prototype, require("./lib/api"));
     export { default as EnvHttpProxyAgent } from "./lib/dispatcher/env-http-proxy-agent";`,
  ],
];

export const slimPackages = {
  name: "slim-packages",
  setup(bundler) {
    for (const [filter, contents] of SLIM)
      bundler.onLoad({ filter }, ({ path }) => ({ contents, resolveDir: dirname(path) }));
  },
};
