import type { Subject } from "../../analysis/subject.js";
import type { CheckRun, Position } from "../../core/check.js";
import type { Anchor } from "../../core/finding.js";
import { hash } from "../../core/hash.js";
import { containsMask } from "../../core/mask.js";
import type { AnchoredCheck } from "../../core/snapshot.js";
import { splitLines } from "../../core/text.js";
import { anchorAt, squeeze } from "../../review/anchor.js";
import { renamesOf } from "../../review/renames.js";
import type { SourceLookup } from "../../review/submit/quote.js";
import type { Run } from "../store/runs.js";
import { maskedView, maskStrings } from "../trees/mask.js";
import { loadSources } from "../trees/sources.js";

/** Enough of a hash to notice another secret, and too little to test guesses against. */
const SECRET_HASH_CHARS = 4;

/** Gives each hit its quote and its fingerprint, from the masked text. */
export async function anchorHits(
  run: Run,
  checks: CheckRun[],
  subject: Subject,
): Promise<AnchoredCheck[]> {
  const positions = checks.flatMap(({ hits }) => hits.flatMap((hit) => [hit, ...(hit.also ?? [])]));
  const files = new Set(positions.map(({ file }) => file));
  const masked = maskedView(run, subject.change.trees);
  const lookup = await loadSources(masked, renamesOf(subject.change), [...files]);
  const changed = new Set(subject.change.files.map(({ path }) => path));
  const texts = await maskStrings(
    subject.texts.filter(({ name }) => files.has(name) && !changed.has(name)),
    run,
  );

  const anchorOf = ({ file, line, side = "new" }: Position): Anchor => {
    const text = texts.find(({ name }) => name === file)?.text;
    const inTree = text === undefined ? (lookup(file, side) ?? lookup(file, "old")) : undefined;
    // A secret file has no text at all, and its hit no quote.
    const source = inTree ?? { file, side, lines: splitLines(text ?? ""), outline: [] };
    return anchorAt(source, { start: line, end: line });
  };
  return (await maskStrings(checks, run)).map((check) => ({
    ...check,
    hits: check.hits.map((hit) => ({
      ...hit,
      anchor: check.id === "SEC-01" ? tiedToSecret(anchorOf(hit), subject, lookup) : anchorOf(hit),
      also: (hit.also ?? []).map(anchorOf),
    })),
  }));
}

/** All secrets look alike when masked, so a dismissed sample would excuse a real one in its place. */
function tiedToSecret(anchor: Anchor, { sources }: Subject, lookup: SourceLookup): Anchor {
  const { file, line } = anchor;
  const masked = lookup(file, "new")?.lines ?? [];
  let last = line;
  while (containsMask(masked[last] ?? "")) last++;
  const lines = splitLines(sources.find(({ path }) => path === file)?.after ?? "");
  const secret = hash(squeeze(lines.slice(line - 1, last).join(""))).slice(0, SECRET_HASH_CHARS);
  return { ...anchor, codeHash: hash(anchor.codeHash, secret) };
}
