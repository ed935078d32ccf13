import { buildIfStale, install, run } from "./steps.js";

await install();
await buildIfStale();
run("npx", "tsx", "scripts/install-rig.ts");
for (const script of ["lint", "types", "test:unit", "test:integration", "test:browser"]) run("npm", "run", script);
