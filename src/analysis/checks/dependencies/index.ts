import type { Check } from "../check.js";
import { advisories } from "./advisories.js";
import { licenceChange, sourceSwap } from "./changed-terms.js";
import { lockstepDrift } from "./lockstep-drift.js";
import { staleLockfile } from "./stale-lockfile.js";

export const dependencyChecks: Check[] = [
  staleLockfile,
  lockstepDrift,
  licenceChange,
  sourceSwap,
  advisories,
];
