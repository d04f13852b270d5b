import type { Check } from "./check.js";
import { companionChecks } from "./companions/index.js";
import { contentChecks } from "./content/index.js";
import { dependencyChecks } from "./dependencies/index.js";
import { referenceChecks } from "./references/index.js";

/** In the order in which reports list them. */
export const builtInChecks: Check[] = [
  ...contentChecks,
  ...companionChecks,
  ...referenceChecks,
  ...dependencyChecks,
];
