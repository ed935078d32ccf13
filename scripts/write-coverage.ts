/** Writes docs/coverage.md from the kinds. A unit test fails when the page is out of date. */
import { writeFileSync } from "node:fs";
import { coveragePage } from "./coverage-page";

writeFileSync("docs/coverage.md", coveragePage());
