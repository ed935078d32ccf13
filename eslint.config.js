import { dirname, join, relative, resolve, sep } from "node:path";
import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import typescript from "typescript-eslint";

const next = { regex: "^(next|react)(/|$)", message: "Only app and components import Next or React." };
const prisma = { regex: "^@prisma/|/db/generated/", message: "Only lib/server knows Prisma." };

/** The folders of `lib`, from the bottom up. Each imports only those on earlier rows, so no two import each other. */
const LAYERS = [
  ["base"],
  ["report"],
  ["secrets"],
  ["terraform", "git"],
  ["code"],
  ["drift"],
  ["clouds", "providers"],
  ["backends"],
  ["stack"],
  ["readers"],
  ["scan"],
  ["surgery", "review", "pipeline", "sdk"],
  ["server"],
  ["sandbox"],
  ["cli"],
];
const LIB = join(import.meta.dirname, "lib");
const rowOf = (folder) => LAYERS.findIndex((row) => row.includes(folder));
const folderOf = (path) => relative(LIB, path).split(sep)[0];

/** Resolves each path, because a pattern cannot tell `lib/code` from a subfolder that is also named `code`. */
const layers = {
  create(context) {
    const own = folderOf(context.filename);
    const check = ({ source }) => {
      if (!/^(\.|@\/)/.test(source?.value ?? "")) return;
      const other = folderOf(resolve(dirname(context.filename), source.value.replace(/^@\//, `${LIB}/../`)));
      if (other === own || (rowOf(other) >= 0 && rowOf(other) < rowOf(own))) return;
      context.report({ node: source, message: `lib/${own} may not import ${other}: see LAYERS in eslint.config.js.` });
    };
    return { "ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration": check };
  },
};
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
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "off",
      "@typescript-eslint/no-explicit-any": "off",
      // The type checker does not see these files. A function with an import's name would silently take its place.
      "@typescript-eslint/no-redeclare": ["error", { builtinGlobals: false }],
      "no-dupe-keys": "error",
      "no-unreachable": "error",
    },
  },
  {
    files: ["{app,components}/**"],
    plugins: { "react-hooks": reactHooks },
    rules: { "react-hooks/rules-of-hooks": "error", "react-hooks/exhaustive-deps": "error" },
  },
  {
    files: ["lib/**"],
    ignores: ["**/*.test.ts", "**/fixtures/**"],
    plugins: { suture: { rules: { layers } } },
    rules: { "suture/layers": "error" },
  },
  restrict(["lib/**"], next, prisma),
  restrict(["lib/server/**"], next),
  restrict(["{app,components}/**"], prisma),
  restrict(["lib/clouds/**/account{,-fields}.ts"], {
    regex: "^(?!zod$|.*/account(-fields)?$)",
    message: "Browsers load the account schemas, so they import only zod and each other.",
  }),
);
