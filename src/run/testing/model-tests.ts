// Runs the tests that models write: those of the `run` tool, and those that come with a verdict.
import { posix } from "node:path";
import type { TreeIds } from "../../core/change.js";
import type { ProjectCommands } from "../../core/commands.js";
import { emitStep } from "../../core/progress.js";
import { describeTestRun, type RunRequest } from "../../core/run-tool.js";
import type { AnswerSpec, OutcomeBody, Verdict } from "../../core/task.js";
import { listTree } from "../../git/listing.js";
import type { Sandbox } from "../../sandbox/sandbox.js";
import { loadSnapshot, type Run } from "../../store/runs.js";
import { hash } from "../../support/hash.js";
import { maskForRun } from "../trees/mask.js";
import { notRun, runOnBothSides, type SideRun } from "./both-sides.js";
import { runTestFile } from "./run-test.js";

const MAX_RUNS_PER_TASK = 8;
const MAX_ECHOED_OUTPUT_CHARS = 2000;

/** The tests of one run. They share a sandbox, which is opened for the first of them. */
export class ModelTests {
  readonly #run: Run;
  /** A verifier usually hands in the test that it has just tried, which need not run again. */
  readonly #results = new Map<string, Promise<SideRun>>();
  #opened?: Promise<{ sandbox: Sandbox; commands: ProjectCommands }>;

  constructor(run: Run) {
    this.#run = run;
  }

  /** Runs a new test file. A path or a file that cannot be used gives a result, not an error. */
  async run(trees: TreeIds, { file, content, side = "new" }: RunRequest): Promise<SideRun> {
    const key = hash(trees[side], trees.new, file, content);
    const result = this.#results.get(key) ?? this.#runOnce(trees, { file, content, side });
    this.#results.set(key, result);
    // A build that ran out of time has filled part of its cache, so a second try may finish.
    if ((await result).result === "stopped") this.#results.delete(key);
    return result;
  }

  /** The `run` tool of one task. */
  toolFor(trees: TreeIds): (request: RunRequest) => Promise<string> {
    let runs = 0;
    return async (request) =>
      ++runs > MAX_RUNS_PER_TASK
        ? `Not run: a task may run ${MAX_RUNS_PER_TASK} tests.`
        : describeTestRun(await this.run(trees, request));
  }

  /**
   * Replaces each verdict's test with what it showed. A first answer with a test that showed nothing
   * is rejected, so that the verifier is told once. Its correction is accepted either way.
   */
  async addProofs(task: AnswerSpec, answer: unknown, body: OutcomeBody): Promise<OutcomeBody> {
    if (body.status !== "answered" && body.status !== "rejected") return body;
    const checked = body.status === "answered" ? body.result : body.salvage;
    if (!checked || !("verdicts" in checked)) return body;

    const verdicts = await Promise.all(checked.verdicts.map((each) => this.#withProof(task, each)));
    const faults = task.key === task.id ? verdicts.flatMap(faultsOfProof) : [];
    const salvage = { ...checked, verdicts };
    if (body.status === "rejected") {
      return { ...body, faults: [...body.faults, ...faults], salvage };
    }
    if (faults.length === 0) return { status: "answered", result: salvage };
    return { status: "rejected", faults, answer: JSON.stringify(answer), salvage };
  }

  async close(): Promise<void> {
    const opened = await this.#opened?.catch(() => undefined);
    await opened?.sandbox.close();
  }

  async #withProof(task: AnswerSpec, { test, ...verdict }: Verdict): Promise<Verdict> {
    // Some models fill in every field, so an empty test counts as absent.
    if (!task.runsTests || !test?.content.trim() || verdict.verdict === "refuted") return verdict;
    const own = { ...test, file: normalized(test.file) };
    const proof = await runOnBothSides(own, (side) => this.run(task.trees, { ...own, side }));
    return { ...verdict, proof };
  }

  async #runOnce(trees: TreeIds, { file, content, side }: Required<RunRequest>): Promise<SideRun> {
    const { objects, invocation } = this.#run;
    const path = normalized(file);
    // A test that replaced a file of the project could fail for a fault that it wrote itself.
    if ((await listTree(objects, trees.new)).has(path)) {
      return { result: "not-started", output: `${path} exists. Give the test a new file.` };
    }
    const { sandbox, commands } = await (this.#opened ??= this.#open());
    emitStep(invocation, `Running ${path} ${side === "new" ? "with" : "without"} the change`);
    try {
      return await runTestFile(sandbox, commands, { tree: trees[side], file: path, content });
    } catch (error) {
      invocation.signal?.throwIfAborted();
      return maskForRun(notRun(error), this.#run);
    }
  }

  /** The snapshot's copy of the commands is masked, so they are read again from the trusted files. */
  async #open(): Promise<{ sandbox: Sandbox; commands: ProjectCommands }> {
    const [{ loadProjectConfig }, { loadUserConfig }, { trustedFiles }, { openSandbox }] =
      await Promise.all([
        import("../../config/project.js"),
        import("../../config/user.js"),
        import("../../git/trusted-settings.js"),
        import("../open-sandbox.js"),
      ]);
    const run = await loadSnapshot(this.#run);
    const { trustConfig = false } = run.manifest.options;
    const { files } = await trustedFiles(run.objects, run.snapshot.change, trustConfig);
    const { commands } = (await loadProjectConfig(files)).config;
    return { sandbox: openSandbox(run, await loadUserConfig(run.invocation.env)), commands };
  }
}

export async function withModelTests<T>(
  run: Run,
  use: (tests: ModelTests) => Promise<T>,
): Promise<T> {
  const tests = new ModelTests(run);
  try {
    return await use(tests);
  } finally {
    await tests.close();
  }
}

function normalized(file: string): string {
  return posix.normalize(file.trim().replaceAll("\\", "/"));
}

function faultsOfProof({ id, proof }: Verdict): string[] {
  if (!proof || proof.reproduced) return [];
  return [
    `verdicts: the test for ${id} does not show the fault. ${proof.reason}. Mend the test, change ` +
      "the verdict if the test has shown the claim to be wrong, or leave the test out. " +
      (proof.base === "fails"
        ? "If it shows that the change's own fix falls short, keep it. "
        : "") +
      `Its output with the change:\n${proof.output.slice(0, MAX_ECHOED_OUTPUT_CHARS)}`,
  ];
}
