import fc from "fast-check";
import { expect, it } from "vitest";
import { claim, finderAnswer, parseBrief, verifierAnswer } from "../support/answers.js";
import { seeded } from "../support/fuzz.js";
import {
  advance,
  checkAnswer,
  hash,
  loadSources,
  maskedView,
  NO_USAGE,
  openRequest,
  startRun,
} from "../support/internals.js";
import { createRepository } from "../support/repository.js";

const FILES = ["a", "b", "c"].map((name) => `src/${name}.js`);
const lineText = (line) => `export const value${line} = ${line};`;

/** A stream of small numbers that depends only on its seed. */
function dice(...seed) {
  let rolls = 0;
  return (sides) => Number.parseInt(hash(...seed, rolls++).slice(0, 6), 16) % sides;
}

/** A model whose every answer, failures included, depends on the seed and the task alone. */
function answerOf(task, seed, failureRate, lookup) {
  const roll = dice(seed, task.key);
  const asked = parseBrief(task.instructions);
  if (roll(100) < failureRate) {
    return [
      { status: "failed", reason: "down" },
      { status: "too-large" },
      checkAnswer(task, {}, lookup),
    ][roll(3)];
  }
  if (task.role === "verifier") {
    const judge = () => ({
      verdict: ["confirmed", "plausible", "refuted"][roll(3)],
      sameAs: `${"CK"[roll(2)]}${roll(12)}`,
    });
    return checkAnswer(task, verifierAnswer(asked, judge), lookup);
  }
  // A correction makes the same claims, and may or may not mend their quotes.
  const pick = dice(seed, task.id, "claims");
  const findings = Array.from({ length: pick(4) }, (_, index) => {
    const line = 1 + pick(6);
    const quote = roll(8) === 0 ? "invented" : lineText(line);
    return claim({
      file: FILES[pick(3)],
      line,
      quote,
      summary: `${task.id}${index}`,
      slug: `slug${pick(3)}`,
    });
  });
  return checkAnswer(task, finderAnswer(asked, findings), lookup);
}

/** Answers a random few of the runnable tasks at a time. */
function play(snapshot, answer, order) {
  const roll = dice(order);
  const answers = new Map();
  for (;;) {
    const step = advance(snapshot, answers);
    if (step.report) return { report: step.report, outcomes: [...answers.values()], answers };
    const chosen = Array.from({ length: 1 + roll(6) }, () => step.tasks[roll(step.tasks.length)]);
    for (const task of chosen) {
      answers.set(task.key, {
        ...answer(task),
        task: task.id,
        role: task.role,
        model: task.model,
        usage: NO_USAGE,
      });
    }
  }
}

it("accounts for everything once, whatever the order of answers and whichever tasks fail", async () => {
  const text = Array.from({ length: 6 }, (_, index) => lineText(index + 1)).join("\n");
  const repository = createRepository(
    { "README.md": "" },
    { ...Object.fromEntries(FILES.map((file) => [file, text])), "yarn.lock": "#\n" },
  );
  const run = await startRun(
    await openRequest(
      { cwd: repository.cwd, env: repository.env, level: "high" },
      { singleContext: false },
    ),
  );
  const lookup = await loadSources(maskedView(run, run.snapshot.change.trees), [], FILES);
  const statuses = new Set();

  const property = fc.property(
    fc.nat(),
    fc.constantFrom(0, 4, 30),
    fc.nat(),
    (seed, failureRate, order) => {
      const answer = (task) => answerOf(task, seed, failureRate, lookup);
      const { report, outcomes, answers } = play(run.snapshot, answer, order);
      const other = play(run.snapshot, answer, order + 1);
      expect(other.report).toEqual(report);
      expect(new Set(other.answers.keys())).toEqual(new Set(answers.keys()));
      expect(report.files.map(({ path }) => path)).toEqual([...FILES, "yarn.lock"]);

      const claims = outcomes
        .map(({ result, salvage }) => result ?? salvage)
        .flatMap((held) => [...(held?.claims ?? []), ...(held?.dropped ?? [])]);
      const given = new Set(claims.map(({ summary }) => summary));
      const listed = [...report.findings, ...report.dropped].map(({ summary }) => summary);
      expect(new Set(listed).size).toBe(listed.length);
      expect(listed.length + report.merged).toBe(given.size);
      expect(report.candidates).toBe(given.size);

      if (outcomes.some(({ status }) => status === "failed")) {
        expect(report.status).toBe("incomplete");
      }
      if (outcomes.every(({ status }) => status === "answered")) {
        expect(report.status).toBe("complete");
      }
      statuses.add(report.status);
    },
  );
  fc.assert(property, seeded(2026, 20));
  expect(statuses).toEqual(new Set(["complete", "incomplete"]));
});
