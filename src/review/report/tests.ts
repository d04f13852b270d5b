// Words the report's one line about tests: which ones ran, or why none did.
import type { Finding } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import { count } from "../../support/text.js";

export function testsLine(
  { settings, testing }: Snapshot,
  findings: Finding[],
): string | undefined {
  if (!settings.runsTests) return testing?.summary;
  const proofs = findings.flatMap(({ proof }) => proof ?? []);
  if (proofs.length === 0) return "models could run tests, and no verifier handed one in";
  const reproduced = proofs.filter((proof) => proof.reproduced).length;
  return `${count(proofs.length, "finding")} tested, ${reproduced} reproduced`;
}
