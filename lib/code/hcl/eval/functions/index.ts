import type { HclFunction } from "../expressions/scope";
import { encodingFunctions } from "./encodings";
import { fileFunctions } from "./files";
import { formatFunctions } from "./format";
import { jsonFunctions } from "./json";
import { listFunctions } from "./lists";
import { mapFunctions } from "./maps";
import { networkFunctions } from "./networks";
import { numberFunctions } from "./numbers";
import { patternFunctions } from "./patterns";
import { providerFunctions } from "./provider-defined";
import { stringFunctions } from "./strings";
import { timeFunctions } from "./times";
import { yamlFunctions } from "./yaml";

/** Terraform's pure functions. `try` and `can` are part of the evaluator, and any other call is unknown. */
export const FUNCTIONS: ReadonlyMap<string, HclFunction> = new Map(
  [
    encodingFunctions,
    fileFunctions,
    formatFunctions,
    jsonFunctions,
    listFunctions,
    mapFunctions,
    networkFunctions,
    numberFunctions,
    patternFunctions,
    providerFunctions,
    stringFunctions,
    timeFunctions,
    yamlFunctions,
  ].flatMap((table) => Object.entries(table)),
);
