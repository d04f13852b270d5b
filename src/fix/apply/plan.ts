// Validates a proposed fix and its proof against a batch's files, before anything is written or run.
import { type ProjectCommands, hasCommand, testTemplateFor } from "../../core/commands.js";
import { isProsePath } from "../../core/path-kinds.js";
import { containsMask } from "../../secrets/secret-files.js";
import { bytesOf, type FileContent, toFileContent } from "../../store/worktree/disk.js";
import {
  changesRunningCode,
  isPlainPath,
  whyPathIsForbidden,
  normalizeEditPath,
} from "../workflow/edit-limits.js";
import { EditMismatchError, planRewrites, type Rewrite } from "../workflow/edits.js";
import {
  type FixFailureKind,
  type FixRejection,
  isProvable,
  missingCommandReason,
  type ProposedFix,
  RETRYABLE,
} from "../workflow/state.js";
import type { BatchFiles } from "./batch-files.js";

export interface WritePlan {
  rewrites: Rewrite[];
  writes: { path: string; before?: FileContent; after?: FileContent }[];
}

export interface ProofFile {
  file: string;
  /** Absent for a test that the project already has. */
  content?: string;
}

/** Reads the files as they are now, and works out what they would become. */
export async function planEdits(
  files: BatchFiles,
  { edits: given }: ProposedFix,
): Promise<WritePlan | FixRejection> {
  const edits = given.map((edit) => ({ ...edit, file: normalizeEditPath(edit.file) }));
  const contents = new Map<string, FileContent | undefined>();
  for (const { file, find, replace } of edits) {
    const rejection = validatePath(files, file);
    if (rejection) return rejection;
    if (containsMask(find) || containsMask(replace)) {
      return rejectionOf("refused", `The edit of ${file} holds a masked secret`);
    }
    contents.set(file, await files.read(file));
    if (contents.get(file) && !files.wasSeen(file)) {
      return rejectionOf("out-of-bounds", `The fix would edit ${file}, outside the change`);
    }
  }
  try {
    const rewrites = planRewrites(edits, (path) => bytesOf(contents.get(path)));
    const writes = rewrites.map(({ path, bytes }) => {
      const before = contents.get(path);
      return { path, before, after: toFileContent(bytes, before?.mode) };
    });
    return { rewrites, writes };
  } catch (error) {
    if (error instanceof EditMismatchError) return rejectionOf(RETRYABLE, error.message);
    throw error;
  }
}

/**
 * Returns the proof that the fix must pass, or `undefined` if the checks or a review judge it
 * instead.
 */
export async function planProof(
  files: BatchFiles,
  { finding, proof: given, reusesTest, widened }: ProposedFix,
  { rewrites }: WritePlan,
  commands: ProjectCommands,
): Promise<ProofFile | FixRejection | undefined> {
  const hasTestRunner = hasCommand(commands, "testFile");
  const proof = hasTestRunner ? given : undefined;
  // An edit of code needs a proof even when the finding itself is in a prose file.
  const [code] = rewrites.filter(({ path }) => !isProsePath(path));
  const isOfCode = code && isProvable({ ...finding, file: code.path });
  if (!reusesTest && (!isOfCode || (!proof && !changesRunningCode(rewrites)))) return undefined;
  const unset = rejectionOf("no-command", missingCommandReason("testFile", finding.id));
  if (!hasTestRunner) return unset;
  if (!proof) return rejectionOf(RETRYABLE, "The fix changes running code, and came with no proof");

  const file = normalizeEditPath(proof.file);
  if (!testTemplateFor(commands, file)) {
    const canBeMoved = !reusesTest && testTemplateFor(commands, finding.file);
    return canBeMoved
      ? rejectionOf(RETRYABLE, `No test command fits the proof's path, ${file}`)
      : unset;
  }
  const isEdited = rewrites.some(({ path }) => path === file);
  if (reusesTest && proof.content === "") {
    // An edited test could pass with the fault still in place.
    return isEdited && file !== finding.file && !widened
      ? rejectionOf(RETRYABLE, `The fix must not edit ${file}, the test that shows the fault`)
      : { file };
  }
  const problem = whyPathIsForbidden(file) ?? files.obstacleAt(file);
  if (problem) return rejectionOf("refused", `Its proof cannot be written: ${problem}`);
  if (!reusesTest && !isPlainPath(file)) {
    return rejectionOf(RETRYABLE, `The proof's path is not plain: ${JSON.stringify(file)}`);
  }
  const isTaken = !reusesTest && (await files.read(file)) !== undefined;
  if (isTaken || isEdited) {
    return rejectionOf(RETRYABLE, `The proof must be a new file, and ${file} is not`);
  }
  return { file, content: proof.content };
}

function validatePath({ obstacleAt, drifted }: BatchFiles, path: string): FixRejection | undefined {
  const problem = whyPathIsForbidden(path) ?? obstacleAt(path);
  if (problem) return rejectionOf("out-of-bounds", problem);
  if (drifted.includes(path)) {
    return rejectionOf("refused", `${path} has changed since it was read`);
  }
  return undefined;
}

export function rejectionOf(failure: FixFailureKind, reason: string): FixRejection {
  return { failure, reason };
}

export function isRejection(value: object | undefined): value is FixRejection {
  return value !== undefined && "failure" in value;
}
