import { verifierAnswerSchema } from "../../core/answers.js";
import { groupBy, idsOf } from "../../core/lists.js";
import type { Results, Question, Verdict } from "../../core/task.js";
import { rowFaults } from "./accounting.js";
import { locate, type SourceLookup } from "./quote.js";
import { type Fields, parseRows } from "./tidy.js";

const VERDICT = verifierAnswerSchema.shape.verdicts.element;

/** A verdict with an invented quote is no verdict, and nor are two on one candidate. */
export function checkVerifierAnswer(
  task: Question,
  answer: Fields,
  lookup: SourceLookup,
): { result: Results["verifier"]; faults: string[] } {
  const { rows, faults } = parseRows(answer, "verdicts", VERDICT);
  faults.push(...rowFaults("verdicts", idsOf(task.expected.candidates), rows));

  const verdicts: Verdict[] = [];
  for (const [row, ...repeats] of groupBy(rows, ({ id }) => id).values()) {
    if (!row || repeats.length > 0) continue;
    const evidence = locate(row.evidence, lookup);
    if ("missing" in evidence) {
      faults.push(`verdicts: the evidence for ${row.id}: ${evidence.missing}`);
    } else if (row.reason.trim() === "") faults.push(`verdicts: ${row.id} has no reason`);
    else verdicts.push({ ...row, evidence, narrowed: row.narrowed?.trim() || undefined });
  }
  return { result: { verdicts }, faults };
}
