// Red, then green, for one fix.
import type { Proof } from "../../core/finding.js";
import { unique } from "../../core/lists.js";
import { listSome } from "../../core/text.js";
import type { Attempt, Objection, Setback, Success } from "../../fix/attempt.js";
import { patchOf } from "../../fix/edits.js";
import { readProofRun } from "../../fix/runners.js";
import { maskStrings } from "../trees/mask.js";
import { excerptOf, proofSeconds, runProof, type Shop } from "./commands.js";
import { imageOf, readImage } from "./disk.js";
import { Interference, type Journal } from "./journal.js";
import {
  type Ground,
  isObjection,
  objectionOf,
  planEdits,
  planProof,
  type ProofFile,
} from "./plan.js";
import { announce } from "./site.js";

export interface Trial extends Shop {
  journal: Journal;
  ground: Ground;
}

/** An attempt that fits the tree, and whose proof, if it needs one, has been seen to fail. */
export interface Admitted {
  attempt: Attempt;
  red?: { proof: ProofFile; output: string };
}

interface ProofRun {
  verdict: ReturnType<typeof readProofRun>;
  output: string;
  /** Set when the run shows nothing either way. */
  objection?: Objection;
}

const PASSES_ALREADY = objectionOf("refused", "Its proof passes before the edit");
const DOES_NOT_LOAD = objectionOf("mendable", "Its proof fails to load, which shows nothing");

/** Leaves the tree as it found it. */
export async function admit(trial: Trial, attempt: Attempt): Promise<Admitted | Setback> {
  const { id } = attempt.finding;
  const plan = planEdits(trial.ground, attempt);
  if (isObjection(plan)) return { id, ...plan };
  const proof = planProof(trial.ground, attempt, plan, trial.commands.testFile !== undefined);
  if (isObjection(proof)) return { id, ...proof };
  if (!proof) return { attempt };

  announce(trial.run, `${id}: running ${proof.path}, which must fail`);
  const { verdict, output, objection } = await tryProof(trial, id, proof);
  if (objection) return { id, ...objection, output };
  if (verdict === "passed") return { id, ...PASSES_ALREADY, output };
  if (verdict === "unloaded") return { id, ...DOES_NOT_LOAD, output };
  return { attempt, red: { proof, output } };
}

/** Leaves the edits in the tree if they pass, and the tree as it found it if they do not. */
export async function apply(trial: Trial, admitted: Admitted): Promise<Success | Setback> {
  const { journal, ground } = trial;
  const { attempt, red } = admitted;
  const { id } = attempt.finding;
  const earlier = fixesBefore(trial, attempt);
  if (red && earlier.length > 0 && (await tryProof(trial, id, red.proof)).verdict === "passed") {
    return { id, files: [], patch: "", curedBy: earlier, proof: proofOf(admitted, "") };
  }
  const plan = planEdits(ground, attempt);
  if (isObjection(plan)) {
    return { id, ...plan, failure: earlier.length > 0 ? "overtaken" : plan.failure };
  }

  const mark = journal.entries.length;
  for (const write of plan.writes) await journal.write({ owner: id, ...write });
  const setback = red && (await confirm(trial, id, red.proof));
  if (setback) {
    await rollBack(trial, mark);
    return setback;
  }
  const files = plan.writes.map(({ path }) => path);
  if (red && attempt.keepProof && !readImage(ground.root, red.proof.path)) {
    await writeProof(trial, id, red.proof);
    files.push(red.proof.path);
  }
  const patch = await maskStrings(patchOf(plan.rewrites), trial.run);
  return { id, files, patch, proof: proofOf(admitted, patch) };
}

/** A batch cannot go on over a file that holds both its edit and somebody else's. */
export async function rollBack({ journal, notes }: Trial, mark: number): Promise<void> {
  const left = await journal.rollBack(mark);
  notes.push(...left);
  if (left.length > 0) throw new Interference("A file changed while Inquest was editing it");
}

async function confirm(trial: Trial, id: string, proof: ProofFile): Promise<Setback | undefined> {
  announce(trial.run, `${id}: running it with the fix`);
  const { verdict, output, objection } = await tryProof(trial, id, proof);
  if (objection) return { id, ...objection, output };
  if (verdict === "passed") return undefined;
  return { id, ...objectionOf("mendable", "Its proof still fails after the edit"), output };
}

async function tryProof(trial: Trial, id: string, proof: ProofFile): Promise<ProofRun> {
  const { journal, run, ground } = trial;
  // An earlier fix of the batch may have kept a proof of the same name.
  if (readImage(ground.root, proof.path)) {
    const objection = objectionOf(
      "overtaken",
      `The proof must be a new file, and ${proof.path} is not`,
    );
    return { verdict: "unloaded", output: "", objection };
  }
  const mark = journal.entries.length;
  await writeProof(trial, id, proof);
  const ran = await runProof(trial, proof.path);
  await rollBack(trial, mark);

  const result = { verdict: readProofRun(ran), output: await excerptOf(ran.output, trial.run) };
  // A runner may write a report of its own each time, which the fixers have not seen.
  const disturbed = ran.disturbed.filter((path) => ground.wasSeen(path));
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
  { journal }: Trial,
  owner: string,
  { path, content }: ProofFile,
): Promise<void> {
  return journal.write({ owner, path, after: imageOf(Buffer.from(content)) });
}

/** The fixes of this batch that have edited the files of this one. */
function fixesBefore({ journal }: Trial, { finding, edits }: Attempt): string[] {
  const files = [finding.file, ...edits.map(({ file }) => file)];
  return unique(
    journal.entries.filter(({ path }) => files.includes(path)).map(({ owner }) => owner),
  );
}

function proofOf({ attempt, red }: Admitted, patch: string): Proof | undefined {
  if (!red) return undefined;
  const { proof, output } = red;
  const { edits } = attempt;
  return { reproduced: true, test: proof.content, testFile: proof.path, output, patch, edits };
}
