// Writes a verifier's instructions: the claims to judge and the code that they concern.
import type { Snapshot } from "../../core/snapshot.js";
import { paragraphs } from "../../support/text.js";
import type { Candidate } from "../candidate.js";
import { claimedCode } from "./claimed-code.js";
import { testInstructions } from "./tests.js";
import { fence, prompt } from "./text.js";

/** These compare claims that have been verified already, so they ask for no test. */
const COMPARING_STANCES = ["dismissals", "repeats"];

/**
 * Shows the claims and their code, but never a finder's reasoning, so that the verdict is
 * independent. `others` are judged elsewhere, and are listed so that the verifier can name one as a
 * duplicate.
 */
export function verifierInstructions(
  snapshot: Snapshot,
  stance: string,
  batch: ReadonlyMap<string, Candidate>,
  others: ReadonlyMap<string, { text: string }>,
): string {
  const candidates = [...batch.values()];
  const needsSpec = candidates.some(({ category }) => category === "spec");
  const otherLines = [...others].map(([id, { text }]) => `${id} ${text}`);
  return paragraphs(
    ...claimedCode(snapshot, candidates),
    needsSpec && snapshot.spec && fence("the spec", snapshot.spec.text),
    "# The claims",
    prompt(snapshot, `verdicts/${stance}`),
    ...[...batch].map(([id, candidate]) => candidateText(id, candidate)),
    !COMPARING_STANCES.includes(stance) && testInstructions(snapshot, batch),
    otherLines.length > 0 &&
      `# Other claims\n\nDo not judge these. Their ids may stand in \`sameAs\`.\n${fence("other claims", otherLines.join("\n"))}`,
  );
}

function candidateText(id: string, candidate: Candidate): string {
  const { summary, impact, severity, category, rule, section, anchor, also } = candidate;
  const range = anchor.endLine > anchor.line ? `, through line ${anchor.endLine}` : "";
  const lines = [
    `${category}, rated ${severity}: ${summary}`,
    `In ${anchor.file}${anchor.side === "old" ? ", removed" : ""}${range}:`,
    `${anchor.line}> ${anchor.quote.split("\n")[0]?.trim()}`,
    impact && `Claimed impact: ${impact}`,
    rule && `Violates ${rule.id} of ${rule.source}: ${rule.text}`,
    section && `Requirement: ${section}`,
    ...also.map(({ file, line, quote }) => `Also involves ${file}:${line} ${quote.trim()}`),
  ];
  return `### ${id}\n${fence("claim", lines.filter(Boolean).join("\n"))}`;
}
