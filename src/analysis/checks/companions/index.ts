import type { Check } from "../check.js";
import { editedMigration } from "./edited-migration.js";
import { missingPartner } from "./missing-partner.js";
import { parallelTables } from "./parallel-tables.js";

/** Checks for a change that leaves out what normally comes with it. */
export const companionChecks: Check[] = [parallelTables, editedMigration, missingPartner];
