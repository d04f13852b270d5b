// Lists the code that a batch of claims concerns, with each line shown once.
import { type PatchLine, patchLines } from "../../core/change.js";
import type { Anchor } from "../../core/finding.js";
import { shownLines } from "../../core/notebook/view.js";
import type { Snapshot } from "../../core/snapshot.js";
import { groupBy, uniqueBy } from "../../support/lists.js";
import { type Candidate, placesOf } from "../candidate.js";
import { hunksInShards, isAt } from "../plan/shard-facts.js";
import { fence } from "./text.js";

/** The lines of the patch that are shown on each side of a claim's own place, and of its others. */
const CONTEXT_LINES = { own: 20, other: 6 };

/** `position` is the line's number in the head, or for a removed line, just before the next one. */
interface Row extends PatchLine {
  position: number;
}

/** One listing for each file: the patch near the claims, filled in with the code around them. */
export function claimedCode(snapshot: Snapshot, candidates: readonly Candidate[]): string[] {
  const own = new Set(candidates.map(({ anchor }) => anchor));
  const byFile = groupBy(candidates.flatMap(placesOf), ({ file }) => file);
  return [...byFile].flatMap(([file, places]) => {
    const anchors = places.filter((place) => own.has(place));
    const excerpts = excerptRows(anchors.filter(({ side }) => side !== "old"));
    const inExcerpt = new Set(excerpts.map(({ position }) => position));
    const patch = patchRows(snapshot, file);
    const hits = places.flatMap((place) => {
      const row = patch.findIndex((line) => isAt(line, place));
      const reach = own.has(place) ? CONTEXT_LINES.own : CONTEXT_LINES.other;
      return row < 0 ? [] : [{ row, reach, position: patch[row]?.position ?? 0 }];
    });
    const near = patch.filter(
      ({ position }, index) =>
        inExcerpt.has(position) ||
        hits.some(
          (hit) =>
            Math.max(Math.abs(index - hit.row), Math.abs(position - hit.position)) <= hit.reach,
        ),
    );
    const inPatch = new Set(near.map(({ position }) => position));
    const rows = [...near, ...excerpts.filter(({ position }) => !inPatch.has(position))];
    const onlyInBase = anchors.filter(
      (anchor) => anchor.side === "old" && !near.some((row) => isAt(row, anchor)),
    );
    return [
      ...listing(file, rows),
      ...listing(`${file}, before the change`, excerptRows(onlyInBase)),
    ];
  });
}

function patchRows({ change, shards }: Snapshot, file: string): Row[] {
  // An audit shows every line as added, which would tell a verifier nothing.
  if (change.kind === "tree") return [];
  return hunksInShards(shards, file).flatMap((hunk) => {
    let next = hunk.newStart;
    return patchLines(hunk).map((line) => ({
      ...line,
      position: line.mark === "-" ? next - 0.5 : next++,
    }));
  });
}

function excerptRows(anchors: Anchor[]): Row[] {
  const lines = anchors.flatMap(({ file, excerpt }) =>
    shownLines(file, excerpt.lines, excerpt.start),
  );
  return uniqueBy(lines, ({ line }) => line).map(({ line, text }) => ({
    mark: " ",
    text,
    newLine: line,
    position: line,
  }));
}

function listing(label: string, unsorted: Row[]): string[] {
  const rows = unsorted.toSorted((a, b) => a.position - b.position);
  const lines = rows.flatMap((row, index) => {
    const text = `${row.newLine ?? row.oldLine}${row.mark} ${row.text}`.trimEnd();
    const previous = rows[index - 1];
    return previous && hasGap(previous, row) ? ["…", text] : [text];
  });
  return lines.length > 0 ? [fence(label, lines.join("\n"))] : [];
}

function hasGap(previous: Row, row: Row): boolean {
  const oldLinesApart = previous.oldLine && row.oldLine ? row.oldLine - previous.oldLine : 0;
  return row.position - previous.position > 1 || oldLinesApart > 1;
}
