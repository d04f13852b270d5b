import type { Check } from "../check.js";
import { brokenCalls } from "./broken-calls.js";
import { missingNames } from "./missing-names.js";
import { missingVariants } from "./missing-variants.js";

export const referenceChecks: Check[] = [missingNames, brokenCalls, missingVariants];
