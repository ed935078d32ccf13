import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import typescript from "typescript-eslint";

const next = { regex: "^(next|react)(/|$)", message: "Only app and components import Next or React." };
const prisma = { regex: "^@prisma/|/db/generated/", message: "Only lib/server knows Prisma." };
const layers = (...names) => ({
  regex: `^(@/lib/|(\\.\\./)+)(${names.join("|")})(/|$)`,
  message: "Imports point one way: app, cli → server → surgery, pipeline, sdk → scan → the rest.",
});
const restrict = (files, ...patterns) => ({
  files,
  ignores: ["**/*.test.ts"],
  rules: { "no-restricted-imports": ["error", { patterns }] },
});

export default typescript.config(
  { ignores: [".*/", "dist", "public", "test-results", "lib/server/db/generated", "next-env.d.ts"] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    rules: {
      "no-undef": "off",
      eqeqeq: ["error", "always", { null: "ignore" }],
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
      "@typescript-eslint/explicit-module-boundary-types": "error",
    },
  },
  {
    files: ["**/*.test.ts", "e2e/**", "**/*.js"],
    rules: { "@typescript-eslint/explicit-module-boundary-types": "off", "@typescript-eslint/no-explicit-any": "off" },
  },
  {
    files: ["{app,components}/**"],
    plugins: { "react-hooks": reactHooks },
    rules: { "react-hooks/rules-of-hooks": "error", "react-hooks/exhaustive-deps": "error" },
  },
  restrict(["lib/**"], next, prisma, layers("cli", "server", "surgery", "pipeline", "sdk", "scan")),
  restrict(["lib/scan/**"], next, prisma, layers("cli", "server", "surgery", "pipeline", "sdk")),
  restrict(["lib/{surgery,pipeline,sdk}/**"], next, prisma, layers("cli", "server")),
  restrict(["lib/server/**"], next, layers("cli")),
  restrict(["lib/{cli,sandbox}/**"], next, prisma),
  restrict(["{app,components}/**"], prisma),
);
