import { chmodSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { seeded } from "../support/fuzz.js";
import {
  advanceFixSession,
  encode,
  fixStored,
  initialFixState,
  planRewrites,
  reportOf,
  undo,
} from "../support/internals.js";
import { bugIn, everyByte, play, project } from "./support.js";

const seed = 20_261_225;
const form = fc.constantFrom(
  { encoding: "utf-8", bom: false },
  { encoding: "utf-8", bom: true },
  { encoding: "latin1", bom: false },
  { encoding: "utf-16le", bom: true },
  { encoding: "utf-16be", bom: true },
) as fc.Arbitrary<{ encoding: "utf-8"; bom: boolean }>;
const ending = fc.constantFrom("\n", "\r\n");
const file = fc.record({
  form,
  endings: fc.array(ending, { minLength: 5, maxLength: 5 }),
  isClosed: fc.boolean(),
  mode: fc.constantFrom(0o644, 0o600, 0o755, 0o444),
});

/** Five lines, `café 0` to `café 4`, of which `changed` read `thé`. */
function bytesOf({ form, endings, isClosed }, changed: number[] = []) {
  const lines = endings.map(
    (end, line) =>
      `${changed.includes(line) ? "thé" : "café"} ${line}${line < 4 || isClosed ? end : ""}`,
  );
  return Buffer.from(encode({ ...form, text: lines.join("") }));
}

it("changes no byte but those of the edit, in any encoding and mix of line ends", () => {
  const property = fc.property(file, fc.integer({ min: 1, max: 3 }), (spec, line) => {
    const around = (word) => `café ${line - 1}\n${word} ${line}\ncafé ${line + 1}`;
    const [rewrite] = planRewrites(
      [{ file: "a", find: around("café"), replace: around("thé") }],
      () => bytesOf(spec),
    );
    expect(Buffer.from(rewrite!.bytes!)).toEqual(bytesOf(spec, [line]));
  });
  fc.assert(property, seeded(seed, 150));
});

it("gives back every byte and mode when any sequence of fixes is undone", async () => {
  const action = fc.record({
    kind: fc.constantFrom("edit", "edit", "create", "delete"),
    target: fc.nat(3),
  });
  const fixes = fc.array(fc.array(action, { minLength: 1, maxLength: 4 }), {
    minLength: 4,
    maxLength: 4,
  });
  let landed = 0;
  const property = fc.asyncProperty(
    fc.array(file, { minLength: 4, maxLength: 4 }),
    fixes,
    async (files, plan) => {
      const names = plan.map((_, index) => `m${index}`);
      const repository = project(names);
      const where = { cwd: repository.cwd, env: repository.env };
      files.forEach((spec, index) => {
        repository.write({ [`src/data${index}.dat`]: bytesOf(spec) });
        chmodSync(join(repository.cwd, `src/data${index}.dat`), spec.mode);
      });
      const before = everyByte(repository.cwd);
      const editsOf = (line) =>
        plan[line]!.map(({ kind, target }) => ({
          file: `src/${kind === "create" ? "new" : "data"}${target}.dat`,
          find: kind === "edit" ? `café ${line}` : "",
          replace: kind === "delete" ? "" : `thé ${line}`,
          delete: kind === "delete",
        }));
      await play(
        repository,
        {},
        {
          found: names.map((name) => bugIn(name, { category: "design" })),
          fixer: (name) => ({
            outcome: "edit",
            reason: "Done",
            edits: editsOf(names.indexOf(name)),
          }),
        },
      );
      await fixStored(where, { ids: ["F1"] });
      const { report } = await fixStored(where, {});
      landed += report!.findings.filter(({ outcome }) => outcome === "fixed").length;
      files.forEach(({ mode }, index) => {
        const stats = statSync(join(repository.cwd, `src/data${index}.dat`), {
          throwIfNoEntry: false,
        });
        if (stats) expect(stats.mode & 0o777).toBe(mode);
      });
      await undo(where);
      expect(everyByte(repository.cwd)).toEqual(before);
    },
  );
  await fc.assert(property, seeded(seed, 2));
  expect(landed).toBeGreaterThan(3);
});

const FAILURES = ["out-of-bounds", "refused", "mendable", "broke-checks", "overtaken"];

/** Answers each need of the loop as it pleases. `pick` draws from the generated numbers. */
function adversary(pick: <T>(...choices: T[]) => T) {
  let trees = 0;
  const finding = (id = "") => {
    const kind = pick(1, 2, 3, 4, 5, 6, 7, 8);
    const category = pick("correctness", "correctness", "design", "spec");
    return {
      id,
      file: "a.js",
      line: 100 * kind,
      fingerprint: `${kind}`,
      slug: `${kind}`,
      quote: "",
      also: [],
      category,
      verdict: "confirmed",
      severity: pick("high", "low"),
    };
  };
  const orFail = (result) =>
    pick({ ok: false, reason: "Down" }, ...Array(12).fill({ ok: true, result }));
  const needs = {
    rulings: ({ candidates, fixes }) =>
      orFail({
        rulings: candidates.map(({ id }) => ({ id, ruling: pick("fix", "fix", "fix", "decline") })),
        revisit: fixes.flatMap(({ finding: { id } }) =>
          pick([], [], [{ id, ruling: pick("shrink", "back-out") }]),
        ),
        wholePass: pick(true, false),
      }),
    proposals: ({ assignments }) =>
      assignments.map(() =>
        orFail({ outcome: pick("edit", "edit", "edit", "cannot", "no-change-needed") }),
      ),
    batch({ attempts, id, tree }) {
      const ids = attempts?.map(({ finding }) => finding.id) ?? [id];
      const passed = ids
        .filter(() => pick(true, true, false))
        .map((id) => ({ id, files: [], patch: "" }));
      const failed = ids
        .filter((id) => !passed.some((fix) => fix.id === id))
        .map((id) => ({ id, failure: pick(...FAILURES) }));
      return { tree: passed.length > 0 ? `tree ${++trees}` : tree, passed, failed, notes: [] };
    },
    review: () => ({
      findings: Array.from({ length: pick(0, 0, 1, 2) }, () => finding()),
      dropped: [],
      candidates: 0,
      merged: 0,
      problems: [],
    }),
  };
  return { finding, answer: ({ kind, input }) => needs[kind](input) };
}

it("ends the loop, whatever models and commands do, and is never green with a blocker", () => {
  const endings = new Set();
  const property = fc.property(
    fc.array(fc.nat(1000), { minLength: 1, maxLength: 300, size: "max" }),
    (numbers) => {
      let drawn = 0;
      const { finding, answer } = adversary(
        (...choices) => choices[numbers[drawn++ % numbers.length]! % choices.length]!,
      );
      const findings = Array.from({ length: 1 + (numbers[0]! % 6) }, (_, index) =>
        finding(`F${index + 1}`),
      );
      const report = {
        findings,
        level: "low",
        status: "complete",
        gate: { failOn: "high" },
        notes: [],
        dropped: [],
        problems: [],
      };
      const opening = initialFixState(
        { change: { trees: { old: "base", new: "head" }, files: [] } } as never,
        report as never,
      );
      const session = {
        order: { mode: "loop" as const, hasModel: true, hasTestRunner: true, hasChecks: true },
        opening,
        log: [] as never[],
      };
      for (
        let state = advanceFixSession(session);
        state.nextEffect;
        state = advanceFixSession(session)
      ) {
        expect(session.log.push(answer(state.nextEffect) as never)).toBeLessThan(200);
      }
      const { loop, exitCode, findings: all } = reportOf(advanceFixSession(session).state);
      endings.add(loop!.ending);
      expect(new Set(all.map(({ id }) => id)).size).toBe(all.length);
      expect({ green: [0], waiting: [0, 1], stopped: [1, 3] }[loop!.ending]).toContain(exitCode);
    },
  );
  fc.assert(property, seeded(seed, 100));
  expect(endings.size).toBe(3);
});
