import type { Check } from "../check.js";

export const referenceChecks: Check[] = [];
