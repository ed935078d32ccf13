import { expect, test } from "vitest";
import { GITHUB } from "./fixtures/repository";
import { redactCiFile } from "./redact";

test.each([
  "env:\n  DB_PASSWORD: hunter2 # rotated\n  OTHER: kept\n",
  "env:\r\n  TF_VAR_anything: 'hunter2'\r\n  OTHER: kept\r\n",
  "env:\n  SSH_KEY: |\n    one\n    hunter2\n  OTHER: kept\n",
  "variables:\n  API_TOKEN:\n    value: hunter2\n  OTHER: kept\n",
  "a: &shared hunter2\nenv: { OTHER: kept, SECRET: *shared }\n",
  'run: |\n  export GH_TOKEN="a hunter2"\n  terraform apply -var size=hunter2 -out=kept\n',
  'run: terraform init -backend-config="password=hunter2" kept\n',
  'run: |\n  curl -H "Authorization: Bearer hunter2hunter2" https://ci:hunter2@example.com/kept\n',
  "run: login --password hunter2 kept\n",
  "# password: hunter2\n{ not: valid: kept\n",
])("the secret in %j is masked", (text) => {
  const redacted = redactCiFile("ci.yml", text);
  expect(redacted).not.toContain("hunter2");
  expect(redacted).toContain("kept");
  expect(redacted.split("\n")).toHaveLength(text.split("\n").length);
});

test("references to secrets, and all else, stay as they are", () => {
  const text = `${GITHUB}permissions:\n  id-token: write\nenv:\n  TOKEN: \${{ secrets.TOKEN }}\n  PASSWORD: $PASSWORD\n`;
  expect(redactCiFile("ci.yml", text)).toBe(text);
});
