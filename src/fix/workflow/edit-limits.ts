// Limits what a fix may edit: which files, which paths, and nothing that weakens a test or a check.
import { posix } from "node:path";
import type { Finding } from "../../core/finding.js";
import { isProsePath, isTestPath } from "../../core/path-kinds.js";
import { findQuote } from "../../review/answers/quote.js";
import { isSecretFile } from "../../secrets/secret-files.js";
import { listSome } from "../../support/text.js";
import { changedLines, comparedLines, type EditHunk, hunksOf, type Rewrite } from "./edits.js";

/**
 * Each pattern matches a whole line that only imports, so that no other statement can be added to
 * it.
 */
const IMPORT_LINES = [
  /^(import|export) [\w\s$,*{}]+ from ["'][^"']+["'];?$/,
  /^\} from ["'][^"']+["'];?$/,
  /^(const|let|var) [\w\s$,:{}]+ = require\(["'][^"']+["']\);?$/,
  /^(from [\w.]+ )?import [\w\s.,*()]+;?$/,
  /^import (\w+ )?"[\w./-]+"$/,
  /^((pub )?(use|mod)|using) [\w\s\\:.,*{}]+;$/,
  /^#include [<"][\w./-]+[>"]$/,
  /^require(_relative)? ["'][\w./-]+["']$/,
];

const SILENCERS =
  /\b(eslint|oxlint)-disable|biome-ignore|@ts-(ignore|nocheck|expect-error)|\b(noqa|nolint|nosec|NOSONAR)\b|(type|pyright): ?ignore|pylint: ?disable|rubocop:disable|@SuppressWarnings|#!?\[(allow|ignore)\b|\b(it|test|describe|suite|t|mark|pytest|unittest)\.(skip|only|todo|xfail|Skip)|\bx(it|describe|test)\(|@(Disabled|Ignore)\b|continue-on-error/;
const ASSERTION = /\b(assert|expect|verify|require\.\w|t\.(Error|Fatal)|pytest\.raises)/i;
/** Files that define the project's checks or how strict they are. */
const CHECK_SETTINGS =
  /(^|\/)(\.inquest\/|\.github\/workflows\/|\.gitlab-ci\.yml$|(tsconfig|biome|\.?eslint|\.oxlintrc|\.golangci|\.?ruff|\.flake8)[\w.-]*$|(jest|vitest)\.config\.\w+$|(pytest|tox|mypy)\.ini$|conftest\.py$)/i;
const CHECK_SCRIPT = /^\s*"(test|check|lint|typecheck)[\w:-]*"\s*:/;
const COMMENT = /^\s*(\/\/|# |\/\*.*\*\/\s*$|$)/;

/** Returns the reason why the user must decide on a fix that reaches too far, if this one does. */
export function whyOutOfScope(
  finding: Finding,
  rewrites: readonly Rewrite[],
  scope: readonly string[],
): string | undefined {
  const outside = rewrites
    .filter((rewrite) => !isWithin(rewrite, finding, scope))
    .map(({ path }) => path);
  return outside.length > 0
    ? `The fix would edit ${listSome(outside)}, outside the change`
    : undefined;
}

/** Returns the reason why the user must decide on a fix that weakens a check, if this one does. */
export function whyWeakening(finding: Finding, rewrites: readonly Rewrite[]): string | undefined {
  const weakened = rewrites.find((rewrite) => weakensCheck(finding, rewrite));
  return weakened && `The fix would weaken a test or a check in ${weakened.path}`;
}

function isWithin(rewrite: Rewrite, finding: Finding, scope: readonly string[]): boolean {
  const { path, before, after } = rewrite;
  if (scope.includes(path)) return true;
  if (before === undefined) return scope.some((own) => posix.dirname(own) === posix.dirname(path));
  if (after === undefined) return false;
  // An earlier fix may have moved the lines, so they are found by their text.
  const lines = comparedLines(path, before);
  const named = [finding, ...finding.also]
    .filter(({ file, side }) => file === path && side !== "old")
    .flatMap(({ quote, line }) => findQuote(lines, quote, line) ?? []);
  const isNamed = (at: number): boolean => named.some(({ start, end }) => start <= at && at <= end);
  const hunks = hunksOf(rewrite);
  const hasText = hunks.some(({ added, removed }) => [...added, ...removed].join("").trim() !== "");
  return hasText && hunks.every((hunk) => isAllowed(hunk, isNamed));
}

/** Outside the change, a hunk may rewrite named lines, add lines next to them, or edit imports. */
function isAllowed(
  { line, added, removed }: EditHunk,
  isNamed: (line: number) => boolean,
): boolean {
  if (removed.length === 0 && (isNamed(line - 1) || isNamed(line))) return true;
  const unnamed = removed.filter((_, index) => !isNamed(line + index));
  const mustBeImports = unnamed.length < removed.length ? unnamed : [...added, ...removed];
  return mustBeImports
    .map((text) => text.trim())
    .every((text) => text === "" || IMPORT_LINES.some((form) => form.test(text)));
}

/** A test or a setting may be corrected when the finding is in that file, but never silenced. */
function weakensCheck(finding: Finding, rewrite: Rewrite): boolean {
  const { path } = rewrite;
  if (isProsePath(path) && !CHECK_SETTINGS.test(path)) return false;
  const { added, removed } = changedLines(rewrite);
  const gain = (pattern: RegExp): number =>
    added.filter((line) => pattern.test(line)).length -
    removed.filter((line) => pattern.test(line)).length;
  if (gain(SILENCERS) > 0) return true;
  if (isTestPath(path) && gain(ASSERTION) < 0) return true;
  if (path === finding.file) return false;
  const guarded = isTestPath(path) ? ASSERTION : CHECK_SCRIPT;
  return CHECK_SETTINGS.test(path) || removed.some((line) => guarded.test(line));
}

/** Whether anything but prose and whole-line comments changes. */
export function changesRunningCode(rewrites: readonly Rewrite[]): boolean {
  return rewrites
    .filter(({ path }) => !isProsePath(path))
    .map(changedLines)
    .some(({ added, removed }) => ![...added, ...removed].every((line) => COMMENT.test(line)));
}

/** Code points that HFS+ leaves out when it compares names. */
const IGNORED_BY_HFS = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;
/** Every spelling that some file system reads as `.git`: any case, the short name, or a suffix. */
const GIT_FOLDER = /^(\.git|git~\d+)[. ]*(:.*)?$/i;
/**
 * A proof's path is put into a shell command, so it may have no character that a shell or a test
 * runner would interpret.
 */
const PLAIN_PATH = /^[\w.][\w.-]*(\/[\w.@][\w.@-]*)*$/;

export function normalizeEditPath(path: string): string {
  return posix.normalize(path);
}

/** Returns the reason why a normalized path may never be written, without looking at the disk. */
export function whyPathIsForbidden(path: string): string | undefined {
  const names = path.split("/");
  if (/^(\/|[a-z]:)/i.test(path) || names.includes("..")) {
    return `${path} is outside the repository`;
  }
  const isOdd = /[\\\p{Cc}]/u.test(path) || names.some((name) => name === "" || name === ".");
  if (isOdd) return `${JSON.stringify(path)} is not a file's path`;
  if (names.some((name) => GIT_FOLDER.test(name.replace(IGNORED_BY_HFS, "")))) {
    return `${path} belongs to git`;
  }
  return isSecretFile(path) ? `${path} is a secret file` : undefined;
}

export function isPlainPath(path: string): boolean {
  return PLAIN_PATH.test(path);
}
