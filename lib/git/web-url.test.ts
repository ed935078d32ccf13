import { expect, test } from "vitest";
import { forgeOf, githubApi } from "./web-url";

test.each([
  ["https://acme.ghe.com/acme/infra.git", "https://api.acme.ghe.com"],
  ["acme@acme.ghe.com:acme/infra.git", "https://api.acme.ghe.com"],
  ["ssh://git@ssh.github.com:443/acme/infra.git", "https://api.github.com"],
  ["https://www.github.com/acme/infra", "https://api.github.com"],
  ["git@github.example.com:acme/infra.git", "https://github.example.com/api/v3"],
])("the API for %s is at %s", (remote, api) => expect(githubApi(forgeOf(remote)!)).toBe(api));
