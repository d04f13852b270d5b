import type { Precedent } from "../../core/map.js";
import type { PastFinding } from "../../core/memory.js";
import type { Shard, Snapshot } from "../../core/snapshot.js";
import { pathsOf } from "../plan/shard-facts.js";

const MOST_PAST_FINDINGS = 40;

/** What happened before to the shard's code. Empty when nothing in its past is a warning. */
export function historyText({ map, memory }: Snapshot, shard: Shard): string {
  const paths = new Set(pathsOf(shard));
  const inShard = ({ file }: { file: string }): boolean => paths.has(file);
  const precedents = map.history?.precedents.items.filter(inShard) ?? [];
  const past = memory.past.filter(inShard).slice(0, MOST_PAST_FINDINGS);
  const hasWarning =
    precedents.some(({ fixedBy }) => fixedBy) || past.length + memory.solutions.length > 0;
  if (!hasWarning) return "";
  return [
    ...precedents.map(precedentLine),
    ...past.map(pastFindingLine),
    ...memory.solutions.map(({ path, text }) => `From ${path}:\n${text}`),
  ].join("\n");
}

function precedentLine({ file, start, end, date, subject, fixedBy }: Precedent): string {
  const sequel = fixedBy ? " (needed a fix within 30 days)" : "";
  return `${file}:${start}-${end} was changed on ${date.slice(0, 10)}: ${subject}${sequel}`;
}

function pastFindingLine({ file, line, summary, fixedBy }: PastFinding): string {
  const sequel = fixedBy ? ` (fixed by ${fixedBy.slice(0, 7)})` : "";
  return `A review once found at ${file}:${line}: ${summary}${sequel}`;
}
