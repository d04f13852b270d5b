import type { IgnoreEntry } from "./config.js";
import { globMatcher } from "./glob.js";
import { slugKey } from "./slugs.js";

/** A finding or a lead, as far as the do-not-flag list can ask about it. */
type Flagged = Pick<IgnoreEntry, "check" | "rule" | "slug" | "category"> & { file: string };

/** Whether all the conditions that the entry sets hold. */
export function silences(entry: IgnoreEntry, flagged: Flagged): boolean {
  const agreesOn = (key: "check" | "rule" | "category"): boolean =>
    entry[key] === undefined || entry[key].toLowerCase() === flagged[key]?.toLowerCase();
  return (
    agreesOn("check") &&
    agreesOn("rule") &&
    agreesOn("category") &&
    (entry.slug === undefined || slugKey(entry.slug) === slugKey(flagged.slug ?? "")) &&
    (!entry.paths || globMatcher(entry.paths)(flagged.file))
  );
}
