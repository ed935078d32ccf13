import { install, run, runTogether } from "./steps.js";

await install();
await runTogether(["npm", "run", "-s", "prepare"], ["npx", "tsx", "scripts/install-rig.ts"]);
await runTogether(["npm", "run", "lint"], ["npm", "run", "types"]);
for (const script of ["test:unit", "test:integration", "test:browser"]) run("npm", "run", script);
