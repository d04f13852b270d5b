// Attaches a quote and a fingerprint to each of the checks' hits.
import type { Analysis } from "../../checks/run.js";
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { CheckRun, Position } from "../../core/check.js";
import type { Anchor } from "../../core/finding.js";
import type { AnchoredCheck } from "../../core/snapshot.js";
import { anchorAt, renamesOf, withoutWhitespace } from "../../review/anchor.js";
import type { SourceLookup } from "../../review/answers/quote.js";
import { containsMask } from "../../secrets/secret-files.js";
import type { Run } from "../../store/runs.js";
import { hash } from "../../support/hash.js";
import { splitLines } from "../../support/text.js";
import { maskForRun, maskedView } from "../trees/mask.js";
import { loadSources } from "../trees/sources.js";

/** Enough of a hash to tell two secrets apart, but too little to test guesses against. */
const SECRET_HASH_CHARS = 4;

/** Gives each hit its quote and its fingerprint, from the masked text. */
export async function anchorHits(
  run: Run,
  checks: CheckRun[],
  input: AnalysisInput,
  { outlineOf }: Analysis,
): Promise<AnchoredCheck[]> {
  const positions = checks.flatMap(({ hits }) => hits.flatMap((hit) => [hit, ...(hit.also ?? [])]));
  const files = new Set(positions.map(({ file }) => file));
  const masked = maskedView(run, input.change.trees);
  const lookup = await loadSources(masked, renamesOf(input.change), [...files], outlineOf);
  const changed = new Set(input.change.files.map(({ path }) => path));
  const texts = await maskForRun(
    input.texts.filter(({ name }) => files.has(name) && !changed.has(name)),
    run,
  );

  const anchorOf = ({ file, line, side = "new" }: Position): Anchor => {
    const text = texts.find(({ name }) => name === file)?.text;
    const inTree = text === undefined ? (lookup(file, side) ?? lookup(file, "old")) : undefined;
    // A secret file's text is never read, so its hit has no quote.
    const source = inTree ?? { file, side, lines: splitLines(text ?? ""), outline: [] };
    return anchorAt(source, { start: line, end: line });
  };
  return (await maskForRun(checks, run)).map((check) => ({
    ...check,
    hits: check.hits.map((hit) => ({
      ...hit,
      anchor: check.id === "SEC-01" ? tiedToSecret(anchorOf(hit), input, lookup) : anchorOf(hit),
      also: (hit.also ?? []).map(anchorOf),
    })),
  }));
}

/**
 * Adds a short hash of the secret to an anchor. Masked secrets all look alike, so otherwise
 * dismissing a sample key would also dismiss a real key that later replaces it.
 */
function tiedToSecret(anchor: Anchor, { sources }: AnalysisInput, lookup: SourceLookup): Anchor {
  const { file, line } = anchor;
  const masked = lookup(file, "new")?.lines ?? [];
  let last = line;
  while (containsMask(masked[last] ?? "")) last++;
  const lines = splitLines(sources.find(({ path }) => path === file)?.after ?? "");
  const secret = hash(withoutWhitespace(lines.slice(line - 1, last).join(""))).slice(
    0,
    SECRET_HASH_CHARS,
  );
  return { ...anchor, codeHash: hash(anchor.codeHash, secret) };
}
