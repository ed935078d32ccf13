// npm runs this before packing, and when Suture is installed from a git URL.
import { buildIfStale } from "./steps.js";

await buildIfStale();
