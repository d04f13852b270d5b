import type { Subject } from "../../analysis/subject.js";
import type { CheckRun, Position } from "../../core/check.js";
import type { Anchor } from "../../core/finding.js";
import type { AnchoredCheck } from "../../core/snapshot.js";
import { splitLines } from "../../core/text.js";
import type { Trees } from "../../core/trees.js";
import { anchorAt } from "../../review/anchor.js";
import { renamesOf } from "../../review/renames.js";
import { maskStrings } from "../mask.js";
import { loadSources } from "../sources.js";

/** Gives each hit its quote and its fingerprint, from the masked text. */
export async function anchorHits(
  checks: CheckRun[],
  subject: Subject,
  masked: Trees,
): Promise<AnchoredCheck[]> {
  const positions = checks.flatMap(({ hits }) => hits.flatMap((hit) => [hit, ...(hit.also ?? [])]));
  const files = new Set(positions.map(({ file }) => file));
  const lookup = await loadSources(masked, renamesOf(subject.change), [...files]);
  const changed = new Set(subject.change.files.map(({ path }) => path));
  const texts = await maskStrings(
    subject.texts.filter(({ name }) => files.has(name) && !changed.has(name)),
  );

  const anchorOf = ({ file, line, side = "new" }: Position): Anchor => {
    const text = texts.find(({ name }) => name === file)?.text;
    const inTree = text === undefined ? (lookup(file, side) ?? lookup(file, "old")) : undefined;
    // A secret file has no text at all, and its hit no quote.
    const source = inTree ?? { file, side, lines: splitLines(text ?? ""), outline: [] };
    return anchorAt(source, { start: line, end: line });
  };
  return (await maskStrings(checks)).map((check) => ({
    ...check,
    hits: check.hits.map((hit) => ({
      ...hit,
      anchor: anchorOf(hit),
      also: (hit.also ?? []).map(anchorOf),
    })),
  }));
}
