// Words the report's one line about tests: which ones ran, or why none did.
import type { Finding } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import { count } from "../../support/text.js";

/** The start of the summary of a review that ran no tests. The reason follows it. */
export const NONE_RAN = "none ran: ";

/** `prove` and `fix` run tests later, so the line follows the findings and not only the review. */
export function testsLine(
  { settings, testing }: Snapshot,
  findings: Finding[],
): string | undefined {
  const summary = testing?.summary;
  const proofs = findings
    .flatMap(({ proof }) => proof ?? [])
    // The summary already counts the project's own tests, whose proofs have no text.
    .filter(({ reproduced, test }) => !reproduced || test !== "");
  if (proofs.length === 0) {
    if (summary || !settings.runsTests) return summary;
    return "models could run tests, and no verifier handed one in";
  }
  const reproduced = proofs.filter((proof) => proof.reproduced).length;
  const tested = `${count(proofs.length, "finding")} tested, ${reproduced} reproduced`;
  return summary && !summary.startsWith(NONE_RAN) ? `${summary}; ${tested}` : tested;
}
