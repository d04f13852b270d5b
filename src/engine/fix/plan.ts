// Everything that can be held against a fix before a byte is written.
import { containsMask } from "../../core/mask.js";
import { isProsePath } from "../../core/path-kinds.js";
import { type Attempt, type Failure, isProvable, type Objection } from "../../fix/attempt.js";
import { changesRunningCode, trespass } from "../../fix/boundary.js";
import { lacking } from "../../fix/docket.js";
import { Misfit, planRewrites, type Rewrite } from "../../fix/edits.js";
import { isPlainPath, pathFault, tidyPath } from "../../fix/paths.js";
import { bytesOf, type Image, imageOf, obstacleAt, readImage } from "./disk.js";

/** The working tree that a batch began with, set against the one that the fixers saw. */
export interface Ground {
  root: string;
  scope: readonly string[];
  /** Whether the fixers could see the file. An ignored one they could not. */
  wasSeen: (path: string) => boolean;
  /** The paths that have changed since. */
  drifted: readonly string[];
}

export interface Plan {
  rewrites: Rewrite[];
  writes: { path: string; before?: Image; after?: Image }[];
}

export interface ProofFile {
  path: string;
  content: string;
}

/** Reads the files as they are now, and works out what they would become. */
export function planEdits(ground: Ground, { finding, edits: given }: Attempt): Plan | Objection {
  const edits = given.map((edit) => ({ ...edit, file: tidyPath(edit.file) }));
  const images = new Map<string, Image | undefined>();
  for (const { file, find, replace } of edits) {
    const objection = objectionToPath(ground, file);
    if (objection) return objection;
    if (containsMask(find) || containsMask(replace)) {
      return objectionOf("refused", `The edit of ${file} holds a masked secret`);
    }
    images.set(file, readImage(ground.root, file));
    if (images.get(file) && !ground.wasSeen(file)) {
      return objectionOf("out-of-bounds", `The fix would edit ${file}, outside the change`);
    }
  }
  try {
    const rewrites = planRewrites(edits, (path) => bytesOf(images.get(path)));
    const reason = trespass(finding, rewrites, ground.scope);
    if (reason) return objectionOf("out-of-bounds", reason);
    const writes = rewrites.map(({ path, bytes }) => {
      const before = images.get(path);
      return { path, before, after: imageOf(bytes, before?.mode) };
    });
    return { rewrites, writes };
  } catch (error) {
    if (error instanceof Misfit) return objectionOf("mendable", error.message);
    throw error;
  }
}

/** The proof that the fix must pass, or nothing where the checks or a rereading judge it. */
export function planProof(
  ground: Ground,
  attempt: Attempt,
  { rewrites }: Plan,
  hasTestRunner: boolean,
): ProofFile | Objection | undefined {
  const { finding } = attempt;
  const proof = hasTestRunner ? attempt.proof : undefined;
  // A finding in prose does not let an edit of code go unproved.
  const [code] = rewrites.filter(({ path }) => !isProsePath(path));
  const isOfCode = code && isProvable({ ...finding, file: code.path });
  if (!isOfCode || (!proof && !changesRunningCode(rewrites))) return undefined;
  if (!hasTestRunner) return objectionOf("refused", lacking("testFile", finding.id));
  if (!proof) {
    return objectionOf("mendable", "The fix changes running code, and came with no proof");
  }

  const path = tidyPath(proof.file);
  const objection = objectionToPath(ground, path);
  if (objection) return objectionOf("refused", `Its proof cannot be written: ${objection.reason}`);
  if (!isPlainPath(path)) {
    return objectionOf("mendable", `The proof's path is not plain: ${JSON.stringify(path)}`);
  }
  if (readImage(ground.root, path) || rewrites.some((rewrite) => rewrite.path === path)) {
    return objectionOf("mendable", `The proof must be a new file, and ${path} is not`);
  }
  return { path, content: proof.content };
}

function objectionToPath({ root, drifted }: Ground, path: string): Objection | undefined {
  const fault = pathFault(path) ?? obstacleAt(root, path);
  if (fault) return objectionOf("out-of-bounds", fault);
  if (drifted.includes(path)) {
    return objectionOf("refused", `${path} has changed since it was read`);
  }
  return undefined;
}

export function objectionOf(failure: Failure, reason: string): Objection {
  return { failure, reason };
}

export function isObjection(value: object | undefined): value is Objection {
  return value !== undefined && "failure" in value;
}
