import { install, runTogether } from "./steps.js";

const script = (name) => ({ command: ["npm", "run", "-s", name] });

await install();
await runTogether({
  build: script("prepare"),
  tools: { command: ["npx", "tsx", "scripts/install-rig.ts"] },
  lint: { ...script("lint"), yields: true },
  types: { ...script("types"), needs: ["build"] },
  "unit tests": { ...script("test:unit"), needs: ["build", "tools"] },
});
// The journeys run one at a time, so they go first and the integration tests take the time that they leave.
await runTogether({
  "browser journeys": script("test:browser"),
  "integration tests": { ...script("test:integration"), yields: true },
});
