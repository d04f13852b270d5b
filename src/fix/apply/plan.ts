// Validates a proposed fix and its proof against the working tree, before anything is written.
import { isProsePath } from "../../core/path-kinds.js";
import { containsMask } from "../../secrets/secret-files.js";
import {
  bytesOf,
  type FileContent,
  toFileContent,
  obstacleAt,
  readFileContent,
} from "../../store/worktree/disk.js";
import {
  boundaryViolation,
  changesRunningCode,
  isPlainPath,
  whyPathIsForbidden,
  normalizeEditPath,
} from "../workflow/boundary.js";
import { EditMismatchError, planRewrites, type Rewrite } from "../workflow/edits.js";
import {
  type FixFailureKind,
  type FixRejection,
  isProvable,
  missingCommandReason,
  type ProposedFix,
  RETRYABLE,
} from "../workflow/state.js";

/** The working tree at the start of a batch, compared with the one that the fixers saw. */
export interface WorktreeState {
  root: string;
  scope: readonly string[];
  /** Whether the fixers could see the file. They cannot see files that git ignores. */
  wasSeen: (path: string) => boolean;
  /** The paths that have changed since the fixers saw them. */
  drifted: readonly string[];
}

interface WritePlan {
  rewrites: Rewrite[];
  writes: { path: string; before?: FileContent; after?: FileContent }[];
}

export interface ProofFile {
  path: string;
  content: string;
}

/** Reads the files as they are now, and works out what they would become. */
export function planEdits(
  worktree: WorktreeState,
  { finding, edits: given }: ProposedFix,
): WritePlan | FixRejection {
  const edits = given.map((edit) => ({ ...edit, file: normalizeEditPath(edit.file) }));
  const contents = new Map<string, FileContent | undefined>();
  for (const { file, find, replace } of edits) {
    const rejection = validatePath(worktree, file);
    if (rejection) return rejection;
    if (containsMask(find) || containsMask(replace)) {
      return rejectionOf("refused", `The edit of ${file} holds a masked secret`);
    }
    contents.set(file, readFileContent(worktree.root, file));
    if (contents.get(file) && !worktree.wasSeen(file)) {
      return rejectionOf("out-of-bounds", `The fix would edit ${file}, outside the change`);
    }
  }
  try {
    const rewrites = planRewrites(edits, (path) => bytesOf(contents.get(path)));
    const reason = boundaryViolation(finding, rewrites, worktree.scope);
    if (reason) return rejectionOf("out-of-bounds", reason);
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
export function planProof(
  worktree: WorktreeState,
  attempt: ProposedFix,
  { rewrites }: WritePlan,
  hasTestRunner: boolean,
): ProofFile | FixRejection | undefined {
  const { finding } = attempt;
  const proof = hasTestRunner ? attempt.proof : undefined;
  // An edit of code needs a proof even when the finding itself is in a prose file.
  const [code] = rewrites.filter(({ path }) => !isProsePath(path));
  const isOfCode = code && isProvable({ ...finding, file: code.path });
  if (!isOfCode || (!proof && !changesRunningCode(rewrites))) return undefined;
  if (!hasTestRunner) return rejectionOf("refused", missingCommandReason("testFile", finding.id));
  if (!proof) return rejectionOf(RETRYABLE, "The fix changes running code, and came with no proof");

  const path = normalizeEditPath(proof.file);
  const rejection = validatePath(worktree, path);
  if (rejection) return rejectionOf("refused", `Its proof cannot be written: ${rejection.reason}`);
  if (!isPlainPath(path)) {
    return rejectionOf(RETRYABLE, `The proof's path is not plain: ${JSON.stringify(path)}`);
  }
  if (readFileContent(worktree.root, path) || rewrites.some((rewrite) => rewrite.path === path)) {
    return rejectionOf(RETRYABLE, `The proof must be a new file, and ${path} is not`);
  }
  return { path, content: proof.content };
}

function validatePath({ root, drifted }: WorktreeState, path: string): FixRejection | undefined {
  const problem = whyPathIsForbidden(path) ?? obstacleAt(root, path);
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
