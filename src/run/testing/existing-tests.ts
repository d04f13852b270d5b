// Runs the existing tests that a change bears on, and reports those that it broke.
import { firstEdit } from "../../checks/companions/first-edit.js";
import type { Change, ChangedSource, Side } from "../../core/change.js";
import type { CheckRun, FindingHit, Position } from "../../core/check.js";
import type { ProjectCommands } from "../../core/commands.js";
import type { ChangeMap } from "../../core/map.js";
import type { Invocation } from "../../core/options.js";
import { emitStep } from "../../core/progress.js";
import { decidingLines, lacksModule, type TestRun } from "../../core/runners.js";
import type { Sandbox } from "../../sandbox/sandbox.js";
import { groupBy } from "../../support/lists.js";
import { count, listSome } from "../../support/text.js";
import { notRun, type SideRun } from "./both-sides.js";
import type { RelatedTest } from "./find-tests.js";
import { runTestFile } from "./run-test.js";

/** For all the tests together, unless `--timeout` is given. */
const MAX_SECONDS = 120;

const UNCONFIRMED = "failing with the change and not checked further";

const WITHOUT_RESULT: Tried["state"][] = [UNCONFIRMED, "unable to run", "out of time"];

const CHECK = {
  id: "RUN-01",
  title: "Tests that the change broke",
  owner: "cross-file",
  category: "correctness",
} as const;

interface Context {
  sandbox: Sandbox;
  commands: ProjectCommands;
  change: Change;
  reviewed: readonly ChangedSource[];
  map: ChangeMap;
  invocation: Invocation;
  seconds?: number;
}

/** What became of one test file. The states are worded for the report. */
interface Tried extends RelatedTest {
  state:
    | "passed"
    | "broken by the change"
    | "failing before the change too"
    | "new and failing"
    | "flaky"
    | typeof UNCONFIRMED
    | "unable to run"
    | "out of time";
  output?: string;
}

export async function runExistingTests(
  related: readonly RelatedTest[],
  context: Context,
): Promise<{ check: CheckRun; summary: string; unfinished: string[] }> {
  const deadline = Date.now() + (context.seconds ?? MAX_SECONDS) * 1000;
  const tried: Tried[] = [];
  // Tests run one at a time, because two that share a port or a file would fail each other.
  for (const test of related) tried.push({ ...test, ...(await tryTest(test, context, deadline)) });

  const broken = tried.filter(({ state }) => state === "broken by the change");
  const byPlace = groupBy(broken, ({ subject }) => JSON.stringify(subject));
  const hits = [...byPlace.values()].flatMap((group) => hitOf(group, context) ?? []);
  const summary = summaryOf(tried);
  const status = hits.length > 0 ? "fail" : statusWithoutHits(tried);
  const unfinished = tried
    .filter(({ state }) => WITHOUT_RESULT.includes(state))
    .map(({ file }) => file);
  return { check: { ...CHECK, status, detail: summary, hits }, summary, unfinished };
}

/** A failure that may be the change's doing leaves the review incomplete, so that it cannot pass. */
function statusWithoutHits(tried: Tried[]): CheckRun["status"] {
  if (tried.some(({ state }) => state === UNCONFIRMED)) return "error";
  return tried.every(({ state }) => state === "passed") ? "pass" : "warn";
}

async function tryTest(
  { file }: RelatedTest,
  context: Context,
  deadline: number,
): Promise<Pick<Tried, "state" | "output">> {
  const { sandbox, commands, change, invocation } = context;
  const changed = change.files.find(({ path }) => path === file);
  async function runOn(side: Side): Promise<SideRun> {
    const timeoutMs = deadline - Date.now();
    if (timeoutMs <= 0) return { result: "stopped", output: "" };
    emitStep(invocation, `Running ${file} ${side === "new" ? "with" : "without"} the change`);
    const path = side === "old" ? (changed?.oldPath ?? file) : file;
    try {
      return await runTestFile(sandbox, commands, {
        tree: change.trees[side],
        file: path,
        timeoutMs,
      });
    } catch (error) {
      invocation.signal?.throwIfAborted();
      return notRun(error);
    }
  }

  const head = await runOn("new");
  const { output } = head;
  if (head.result === "passes") return { state: "passed" };
  if (head.result === "stopped") return { state: "out of time" };
  if (mayBeDueToSetUp(head, context)) return { state: "unable to run", output };
  if (changed?.status === "added") return { state: "new and failing" };

  const base = await runOn("old");
  if (base.result === "stopped" || base.sandboxFailed) return { state: UNCONFIRMED };
  if (base.result === "fails") return { state: "failing before the change too" };
  if (base.result !== "passes") return { state: "unable to run", output };
  const again = await runOn("new");
  if (again.result === "stopped" || mayBeDueToSetUp(again, context)) return { state: UNCONFIRMED };
  return { state: again.result === "passes" ? "flaky" : "broken by the change", output };
}

/**
 * A test that stops loading is broken too, as when an export is gone. But the installed packages may
 * be older than the change's manifest, and a missing module may be a generated file.
 */
function mayBeDueToSetUp({ result, output }: TestRun, { change, map }: Context): boolean {
  if (result !== "does-not-load") return result === "not-started";
  const removesFile = change.files.some(({ status, oldPath }) => status === "deleted" || oldPath);
  return map.dependencies.items.length > 0 || (lacksModule(output) && !removesFile);
}

/** One finding for all the tests that one changed place is tied to. */
function hitOf(broken: Tried[], { reviewed }: Context): FindingHit | undefined {
  const [first] = broken;
  if (!first) return undefined;
  const { file, subject, output = "" } = first;
  const files = broken.map((test) => test.file);
  return {
    kind: "finding",
    ...editedPlace(subject, reviewed),
    also: files.filter((path) => path !== subject.file).map((path) => ({ file: path, line: 1 })),
    severity: "high",
    summary: `The change breaks ${listSome(files)}`,
    why: "The test passes on the base, and failed twice on the head.",
    impact: "Behaviour that the project tests has changed.",
    fix: "Restore the behaviour, or update the test if the new behaviour is intended.",
    proof: { reproduced: true, base: "passes", test: "", testFile: file, output, patch: "" },
  };
}

/** The first edit from the symbol's declaration on, or the file's first edit if there is no symbol. */
function editedPlace(
  { file, line = 1, side }: RelatedTest["subject"],
  reviewed: Context["reviewed"],
): Position {
  const source = reviewed.find(({ path }) => path === file);
  const edits = source?.edits.filter(({ newStart, newLines }) => newStart + newLines >= line) ?? [];
  if (!source || side === "old" || edits.length === 0) return { file, line, side };
  const first = firstEdit({ ...source, edits });
  return first.side ? first : { file, line: Math.max(first.line, line) };
}

function summaryOf(tried: Tried[]): string {
  const parts = [...groupBy(tried, ({ state }) => state)].map(([state, group]) => {
    const [cause] = state === "unable to run" ? decidingLines(group[0]?.output ?? "") : [];
    const files = listSome(group.map(({ file }) => file));
    return `${group.length} ${state} (${files}${cause ? `: ${cause}` : ""})`;
  });
  return `${count(tried.length, "related test file")}: ${parts.join(", ")}`;
}
