import { buildIfStale, install } from "./steps.js";

await install();
await buildIfStale();
process.argv.splice(2, 0, "serve");
await import("../bin/suture.js");
