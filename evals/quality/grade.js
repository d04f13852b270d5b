// Has a model group a case's pooled findings by root cause and grade them, blind to their source.

import { z } from "zod";
import { fence } from "../../dist/review/briefs/text.js";
import { hash } from "../../dist/support/hash.js";
import { truncate } from "../../dist/support/text.js";
import { ask } from "./ask.js";
import { changeText } from "./plain.js";
import { remembered } from "./remembered.js";

const MAX_FIX_CHARS = 20_000;

const SYSTEM = `You grade the findings that several reviews made about one change. They come in no order. Check each against the code with your tools: neither confident wording nor repetition makes a finding true.

Put the findings that have one root cause in one group, so that one fix would settle them all. Every finding goes in exactly one group. A finding that makes several claims is placed by its main one, and a false one never shares a group with a true one.

Grade each group:
- serious: a maintainer would hold the merge for it.
- real: a maintainer would ask for a fix.
- minor: it is true, but a nit, a matter of process, or too unlikely to matter.
- wrong: it is false, not brought in by this change, or plainly intended.

If a later fix is shown, set knownBug on the group that describes the fault which it mends, if any does. Being in the same place is not enough. Use the fix for nothing else: a fault that it leaves alone may be just as serious.`;

function schemaFor(ids) {
  const group = z.object({
    findings: z.array(z.enum(ids)).min(1),
    defect: z.string().describe("The root cause, in one line"),
    reason: z.string().describe("What in the code decides the grade"),
    grade: z.enum(["serious", "real", "minor", "wrong"]),
    knownBug: z.boolean().optional(),
  });
  const groups = z.array(group).superRefine((all, context) => {
    const placed = all.flatMap(({ findings }) => findings);
    for (const id of ids) {
      const times = placed.filter((each) => each === id).length;
      if (times !== 1) context.addIssue(`${id} is placed ${times} times, and must be placed once`);
    }
  });
  return z.object({ groups });
}

/** Gives the groups, each with its pooled `entries`. */
export async function grade(trial, options, pooled) {
  if (pooled.length === 0) return [];
  const { folder, change } = trial;
  const findings = pooled
    .map(
      ({ id, claim }) => `[${id}] ${claim.file}:${claim.line} ${claim.summary}\n${claim.details}`,
    )
    .join("\n\n");
  const parts = [
    ...changeText(change),
    fence("the findings", findings),
    change.fix && fence("a later fix", truncate(change.fix, MAX_FIX_CHARS)),
  ];
  const schema = schemaFor(pooled.map(({ id }) => id));
  // The file is named for the findings, so that a review that is done again is graded again.
  const { answer } = await remembered(`${folder}.grades-${hash(findings).slice(0, 8)}.json`, () =>
    ask(trial, options, { role: "grader", system: SYSTEM, parts, schema }),
  );
  return answer.groups.map(({ findings: ids, knownBug, ...group }) => ({
    ...group,
    knownBug: Boolean(change.fix && knownBug),
    entries: pooled.filter(({ id }) => ids.includes(id)),
  }));
}
