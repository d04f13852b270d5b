// Writes a verifier's instructions: the claims to judge and the code that they concern.
import type { Snapshot } from "../../core/snapshot.js";
import { unique } from "../../support/lists.js";
import { paragraphs } from "../../support/text.js";
import { type Candidate, placesOf } from "../candidate.js";
import { hunksAround } from "../plan/shard-facts.js";
import { excerptText, fence, hunkText, prompt } from "./text.js";

/** A verifier's brief shows this many lines of the patch on each side of a place. */
const PATCH_CONTEXT_LINES = 25;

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
    ...changedCode(snapshot, candidates),
    needsSpec && snapshot.spec && fence("the spec", snapshot.spec.text),
    "# The claims",
    prompt(snapshot, `verdicts/${stance}`),
    ...[...batch].map(([id, candidate]) => candidateText(id, candidate)),
    otherLines.length > 0 &&
      `# Other claims\n\nDo not judge these. Their ids may stand in \`sameAs\`.\n${fence("other claims", otherLines.join("\n"))}`,
  );
}

function candidateText(id: string, candidate: Candidate): string {
  const { summary, impact, category, rule, section, anchor, also } = candidate;
  const lines = [
    `${category}: ${summary}`,
    impact && `Claimed impact: ${impact}`,
    rule && `Violates ${rule.id} of ${rule.source}: ${rule.text}`,
    section && `Requirement: ${section}`,
    ...also.map(({ file, line, quote }) => `Also involves ${file}:${line} ${quote.trim()}`),
  ];
  return `### ${id}\n${fence("claim", lines.filter(Boolean).join("\n"))}\n${excerptText(anchor)}`;
}

function changedCode(snapshot: Snapshot, candidates: Candidate[]): string[] {
  if (snapshot.change.kind === "tree") return [];
  const places = candidates.flatMap(placesOf);
  return unique(places.map(({ file }) => file)).flatMap((file) => {
    const inFile = places.filter((place) => place.file === file);
    const hunks = hunksAround(snapshot.shards, inFile, PATCH_CONTEXT_LINES);
    return hunks.length > 0
      ? [fence(`what changed in ${file}`, hunks.map(hunkText).join("\n…\n"))]
      : [];
  });
}
