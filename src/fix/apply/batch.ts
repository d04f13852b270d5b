// A batch stands whole or not at all: its one commit comes after its proofs and the checks.
// Red, then green, for one fix.
import { applyPatch, structuredPatch } from "diff";
import type { Proof } from "../../core/finding.js";
import { isProsePath } from "../../core/path-kinds.js";
import { emitStep } from "../../core/progress.js";
import { listTree } from "../../git/listing.js";
import { driftedPaths, freezeWorkingTree } from "../../git/working-tree.js";
import {
  bytesOf,
  digestOf,
  type FileContent,
  imageOf,
  obstacleAt,
  readFileContent,
} from "../../store/worktree/disk.js";
import {
  ConcurrentEditError,
  type Journal,
  type JournalEntry,
} from "../../store/worktree/journal.js";
import { isSinceCommitted } from "../../store/worktree/since-committed.js";
import { unique } from "../../support/lists.js";
import { listSome } from "../../support/text.js";
import { type CheckResult, whyInconclusive } from "../workflow/check-results.js";
import { patchOf } from "../workflow/edits.js";
import { newFailures, readProofRun } from "../workflow/runners.js";
import type {
  Batch,
  BatchResult,
  FailedFix,
  FixRejection,
  ProposedFix,
  Success,
} from "../workflow/state.js";
import {
  baseline,
  type CommandContext,
  excerptOf,
  proofSeconds,
  remember,
  runCheckCommands,
  runProof,
} from "./commands.js";
import { committedPath, readCommitted, standingWrites } from "./committed.js";
import {
  isObjection,
  objectionOf,
  planEdits,
  planProof,
  type ProofFile,
  type WorktreeState,
} from "./plan.js";
import { maskForRun } from "../../run/trees/mask.js";

type Verdict = Success | FailedFix;

/** How the checks stand with the edits that have landed so far. */
interface CheckBaseline {
  results: CheckResult[];
}

export async function performBatch(
  { run, commands }: Omit<CommandContext, "notes">,
  journal: Journal,
  batch: Batch,
  step: string,
): Promise<BatchResult> {
  // A crash between the commit and the sitting's log must not have the batch done twice.
  const done = await readCommitted(run, step);
  if (done) return done.result;

  const batchContext: BatchContext = {
    run,
    commands,
    notes: [],
    journal,
    ground: await survey(run, batch),
  };
  const verdicts = await judge(batchContext, batch).catch(async (error: unknown) => {
    if (!(error instanceof ConcurrentEditError)) throw error;
    batchContext.notes.push(...(await journal.rollBack()));
    const ids =
      batch.purpose === "back-out" ? [batch.id] : batch.attempts.map(({ finding }) => finding.id);
    return ids.map((id): Verdict => ({ id, ...objectionOf("refused", error.message) }));
  });
  const result: BatchResult = {
    tree: await freezeWorkingTree(run.objects),
    passed: verdicts.filter((verdict): verdict is Success => !isObjection(verdict)),
    failed: verdicts.filter((verdict): verdict is FailedFix => isObjection(verdict)),
    notes: batchContext.notes,
  };
  await journal.commit(committedPath(run, step), result);
  return result;
}

async function survey(
  { objects, repository }: CommandContext["run"],
  batch: Batch,
): Promise<WorktreeState> {
  const seen = await listTree(objects, batch.tree);
  return {
    root: repository.root,
    scope: batch.purpose === "back-out" ? [] : batch.scope,
    wasSeen: (path) => seen.has(path),
    drifted: await driftedPaths(objects, batch.tree),
  };
}

async function judge(batchContext: BatchContext, batch: Batch): Promise<Verdict[]> {
  if (batch.purpose === "back-out") return [await judgeBackOut(batchContext, batch.id)];
  const verdicts: Verdict[] = [];
  const admitted: ValidatedFix[] = [];
  for (const attempt of batch.attempts) {
    const result = await validateFix(batchContext, attempt);
    if ("failure" in result) verdicts.push(result);
    else admitted.push(result);
  }
  if (admitted.length === 0) return verdicts;
  if (batch.purpose === "fix") {
    return [
      ...verdicts,
      ...(await land(batchContext, admitted, await checkBaselineOf(batchContext))),
    ];
  }

  for (const one of admitted) {
    verdicts.push(await apply(batchContext, one));
    await rollBack(batchContext, 0);
  }
  return verdicts;
}

/** Applies the fixes and runs the checks. A red batch is halved until one edit is to blame. */
async function land(
  batchContext: BatchContext,
  admitted: ValidatedFix[],
  checkBaseline?: CheckBaseline,
): Promise<Verdict[]> {
  const mark = batchContext.journal.entries.length;
  const verdicts: Verdict[] = [];
  for (const one of admitted) verdicts.push(await apply(batchContext, one));
  const hasEdits = batchContext.journal.entries.length > mark;
  if (!hasEdits || !checkBaseline) return verdicts;
  const before = checkBaseline.results;
  const broken = await whatBroke(batchContext, checkBaseline);
  if (!broken) {
    const doubt = whyInconclusive(checkBaseline.results);
    const unjudged = admitted.filter((one, at) => restsOnChecks(one) && !isObjection(verdicts[at]));
    if (!doubt || unjudged.length === 0) return verdicts;
    await rollBack(batchContext, mark);
    checkBaseline.results = before;
    const refusal = objectionOf("refused", `Only the checks can judge its fix, but ${doubt}`);
    const others = admitted.filter((one) => !unjudged.includes(one));
    const refused = unjudged.map(({ attempt }) => ({ id: attempt.finding.id, ...refusal }));
    return [...refused, ...(await land(batchContext, others, checkBaseline))];
  }

  await rollBack(batchContext, mark);
  const failed = verdicts.filter(isObjection) as FailedFix[];
  const suspects = admitted.filter((_, index) => !isObjection(verdicts[index]));
  if (suspects.length === 1) {
    return [...failed, ...suspects.map(({ attempt }) => ({ id: attempt.finding.id, ...broken }))];
  }
  emitStep(batchContext.run.invocation, "Looking for the edit that broke them");
  const half = Math.ceil(suspects.length / 2);
  const first = await land(batchContext, suspects.slice(0, half), checkBaseline);
  return [...failed, ...first, ...(await land(batchContext, suspects.slice(half), checkBaseline))];
}

async function judgeBackOut(batchContext: BatchContext, id: string): Promise<Verdict> {
  const checkBaseline = await checkBaselineOf(batchContext);
  emitStep(batchContext.run.invocation, `${id}: taking its fix out`);
  const objection =
    (await backOut(batchContext, id)) ??
    (checkBaseline && (await whatBroke(batchContext, checkBaseline)));
  if (!objection) return { id, files: [], patch: "" };
  await rollBack(batchContext, 0);
  return { id, ...objection };
}

async function checkBaselineOf(batchContext: BatchContext): Promise<CheckBaseline | undefined> {
  return batchContext.commands.check === undefined
    ? undefined
    : { results: await baseline(batchContext) };
}

/** Compares each command with its own last result. Checks that are no worse become the measure. */
async function whatBroke(
  batchContext: BatchContext,
  checkBaseline: CheckBaseline,
): Promise<Omit<FailedFix, "id"> | undefined> {
  emitStep(batchContext.run.invocation, "Running the checks");
  const checks = await runCheckCommands(batchContext);
  for (const [index, result] of checks.results.entries()) {
    const before = checkBaseline.results[index];
    const failures = before ? newFailures(before, result) : [];
    if (failures.length === 0) continue;
    const reason = `The edit broke the checks: ${listSome(failures)}`;
    return { ...objectionOf("broke-checks", reason), output: result.output };
  }
  checkBaseline.results = checks.results;
  await remember(batchContext, checks);
  return undefined;
}

/** Whether only the checks can show that this fix does no harm. */
function restsOnChecks({ attempt, red }: ValidatedFix): boolean {
  return !red && !attempt.edits.every(({ file }) => isProsePath(file));
}

interface BatchContext extends CommandContext {
  journal: Journal;
  ground: WorktreeState;
}

/** An attempt that fits the tree, and whose proof, if it needs one, has been seen to fail. */
interface ValidatedFix {
  attempt: ProposedFix;
  red?: { proof: ProofFile; output: string };
}

interface ProofRun {
  verdict: ReturnType<typeof readProofRun>;
  output: string;
  /** Set when the run shows nothing either way. */
  objection?: FixRejection;
}

const PASSES_ALREADY = objectionOf("refused", "Its proof passes before the edit");
const DOES_NOT_LOAD = objectionOf("mendable", "Its proof fails to load, which shows nothing");

/** Leaves the tree as it found it. */
async function validateFix(
  batchContext: BatchContext,
  attempt: ProposedFix,
): Promise<ValidatedFix | FailedFix> {
  const { id } = attempt.finding;
  const plan = planEdits(batchContext.ground, attempt);
  if (isObjection(plan)) return { id, ...plan };
  const proof = planProof(
    batchContext.ground,
    attempt,
    plan,
    batchContext.commands.testFile !== undefined,
  );
  if (isObjection(proof)) return { id, ...proof };
  if (!proof) return { attempt };

  emitStep(batchContext.run.invocation, `${id}: running ${proof.path}, which must fail`);
  const { verdict, output, objection } = await tryProof(batchContext, id, proof);
  if (objection) return { id, ...objection, output };
  if (verdict === "passed") return { id, ...PASSES_ALREADY, output };
  if (verdict === "unloaded") return { id, ...DOES_NOT_LOAD, output };
  return { attempt, red: { proof, output } };
}

/** Leaves the edits in the tree if they pass, and the tree as it found it if they do not. */
export async function apply(
  batchContext: BatchContext,
  admitted: ValidatedFix,
): Promise<Success | FailedFix> {
  const { journal, ground: worktree } = batchContext;
  const { attempt, red } = admitted;
  const { id } = attempt.finding;
  const earlier = fixesBefore(batchContext, attempt);
  if (
    red &&
    earlier.length > 0 &&
    (await tryProof(batchContext, id, red.proof)).verdict === "passed"
  ) {
    return { id, files: [], patch: "", curedBy: earlier, proof: proofOf(admitted, "") };
  }
  const plan = planEdits(worktree, attempt);
  if (isObjection(plan)) {
    return { id, ...plan, failure: earlier.length > 0 ? "overtaken" : plan.failure };
  }

  const mark = journal.entries.length;
  for (const write of plan.writes) await journal.write({ owner: id, ...write });
  const setback = red && (await confirm(batchContext, id, red.proof));
  if (setback) {
    await rollBack(batchContext, mark);
    return setback;
  }
  const files = plan.writes.map(({ path }) => path);
  if (red && attempt.keepProof && !readFileContent(worktree.root, red.proof.path)) {
    await writeProof(batchContext, id, red.proof);
    files.push(red.proof.path);
  }
  const patch = await maskForRun(patchOf(plan.rewrites), batchContext.run);
  return { id, files, patch, proof: proofOf(admitted, patch) };
}

/** A batch cannot go on over a file that holds both its edit and somebody else's. */
export async function rollBack({ journal, notes }: BatchContext, mark: number): Promise<void> {
  const left = await journal.rollBack(mark);
  notes.push(...left);
  if (left.length > 0) throw new ConcurrentEditError("A file changed while Inquest was editing it");
}

async function confirm(
  batchContext: BatchContext,
  id: string,
  proof: ProofFile,
): Promise<FailedFix | undefined> {
  emitStep(batchContext.run.invocation, `${id}: running it with the fix`);
  const { verdict, output, objection } = await tryProof(batchContext, id, proof);
  if (objection) return { id, ...objection, output };
  if (verdict === "passed") return undefined;
  return { id, ...objectionOf("mendable", "Its proof still fails after the edit"), output };
}

async function tryProof(
  batchContext: BatchContext,
  id: string,
  proof: ProofFile,
): Promise<ProofRun> {
  const { journal, run, ground: worktree } = batchContext;
  // An earlier fix of the batch may have kept a proof of the same name.
  if (readFileContent(worktree.root, proof.path)) {
    const objection = objectionOf(
      "overtaken",
      `The proof must be a new file, and ${proof.path} is not`,
    );
    return { verdict: "unloaded", output: "", objection };
  }
  const mark = journal.entries.length;
  await writeProof(batchContext, id, proof);
  const ran = await runProof(batchContext, proof.path);
  await rollBack(batchContext, mark);

  const result = {
    verdict: readProofRun(ran),
    output: await excerptOf(ran.output, batchContext.run),
  };
  // A runner may write a report of its own each time, which the fixers have not seen.
  const disturbed = ran.disturbed.filter((path) => worktree.wasSeen(path));
  if (disturbed.length > 0) {
    const reason = `${listSome(disturbed)} changed while its proof ran`;
    return { ...result, objection: objectionOf("refused", reason) };
  }
  if (!ran.stopped) return result;
  const reason =
    ran.stopped === "timeout"
      ? `Its proof timed out after ${proofSeconds(run)} s`
      : "Its proof was stopped for printing without end";
  return { ...result, objection: objectionOf("refused", reason) };
}

function writeProof(
  { journal }: BatchContext,
  owner: string,
  { path, content }: ProofFile,
): Promise<void> {
  return journal.write({ owner, path, after: imageOf(Buffer.from(content)) });
}

/** The fixes of this batch that have edited the files of this one. */
function fixesBefore({ journal }: BatchContext, { finding, edits }: ProposedFix): string[] {
  const files = [finding.file, ...edits.map(({ file }) => file)];
  return unique(
    journal.entries.filter(({ path }) => files.includes(path)).map(({ owner }) => owner),
  );
}

function proofOf({ attempt, red }: ValidatedFix, patch: string): Proof | undefined {
  if (!red) return undefined;
  const { proof, output } = red;
  const { edits } = attempt;
  return { reproduced: true, test: proof.content, testFile: proof.path, output, patch, edits };
}

/** Takes one fix out from under those that came after it. On an objection, the caller rolls back. */
async function backOut(batchContext: BatchContext, id: string): Promise<FixRejection | undefined> {
  const { run, journal, ground: worktree } = batchContext;
  const writes = (await standingWrites(run)).filter(({ owner }) => owner === id);
  for (const write of writes.reverse()) {
    const { path } = write;
    if (await isSinceCommitted(run.repository, [write])) {
      return objectionOf("refused", `${path} has been committed since`);
    }
    const conflict = objectionOf("refused", `${path} has changed there since`);
    if (worktree.drifted.includes(path) || obstacleAt(worktree.root, path)) return conflict;
    const before = readFileContent(worktree.root, path);
    const isUntouched = digestOf(before) === digestOf(write.after);
    const after = isUntouched ? write.before : withoutEdit(before, write);
    if (!isUntouched && !after) return conflict;
    await journal.write({ owner: id, path, before, after });
  }
  return undefined;
}

/** Latin-1 maps bytes to characters one to one, so this holds for any encoding. */
function withoutEdit(
  now: FileContent | undefined,
  { before, after }: JournalEntry,
): FileContent | undefined {
  const [current, from, to] = [now, after, before].map((image) =>
    bytesOf(image)?.toString("latin1"),
  );
  if (current === undefined || from === undefined || to === undefined) return undefined;
  const patch = structuredPatch("", "", from, to, "", "", { context: 1 });
  const text = applyPatch(current, patch, { autoConvertLineEndings: false });
  return text === false ? undefined : imageOf(Buffer.from(text, "latin1"), now?.mode);
}
