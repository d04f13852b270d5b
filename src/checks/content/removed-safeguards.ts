import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource, Edit } from "../../core/change.js";
import type { Hit } from "../../core/check.js";
import { splitLines } from "../../support/text.js";
import type { Check } from "../check.js";
import { addedAnywhere, indentOf, isProgramPath, isSpecimenPath, through } from "./lexer.js";

/** A longer removal is a rewrite, which no reader overlooks. The quiet ones need pointing out. */
const MAX_QUIET_EDIT_LENGTH = 12;

const CONTROL_FLOW =
  /^\s*(?:\} ?)?(?:if|else|elif|for|while|do|switch|case|default|match|try|catch|except|finally|(?:async )?with|synchronized|defer|select|loop|unless)\b|^\s*\{?\s*$/;
const FUNCTION_HEADER = /^\s*(?:\w+ ){0,3}(?:def|func|fn|function) /;
const ANNOTATION = /^\s*(?:@|#?\[)/;
/** The first name on a line that is called or assigned, which in a header is the declared one. */
const DECLARED_NAME = /\b(?!func\b|function\b|async\b)(\w+)(?: ?[(<]| =)/;
const AWAITED_CALL = /\bawait ([\w$.]+\()/;
/** An argument that guards a route, as in `app.get("/", requireAuth, show)`, with its comma. */
const GUARD_ARGUMENT =
  /(?<=[(,] ?)(?:\w{1,20}\.)?(?:(?:require|check|ensure|verify|is)_?(?:auth(?!or\b)|login|logged|admin|role|permission|token|jwt)\w*|auth(?:enticate\w*|ori[sz]e\w*|Middleware|Required|Guard)?)(?:\([^()]{0,80}\))?,/gi;
const ROUTE = /\.(?:get|post|put|patch|delete|all|use)\(/i;
const MAX_ROUTE_CHARS = 500;

/** Both sides of a file, as lines with no comments or string contents. */
interface Sides {
  before: string[];
  after: string[];
  edits: Edit[];
}

interface Loss {
  line: number;
  name: string;
}

export const removedSafeguards: Check<AnalysisInput> = {
  id: "DEL-01",
  title: "Removed safeguards",
  owner: "removed-behaviour",
  category: "correctness",
  skip: ({ change }) => (change.kind === "tree" ? "an audit has no earlier side" : undefined),
  run({ reviewed }) {
    const programs = reviewed.filter(({ path }) => isProgramPath(path) && !isSpecimenPath(path));
    const hasMoved = addedAnywhere(programs);
    return programs
      .filter(({ status, removed }) => status !== "deleted" && removed > 0)
      .flatMap((source) =>
        lossesOf(source, hasMoved).map(
          ({ line, name }): Hit => ({
            kind: "lead",
            file: source.path,
            line,
            side: "old",
            summary: `The change removes ${name}, and adds none in its place`,
          }),
        ),
      );
  },
};

function lossesOf(source: ChangedSource, hasMoved: (text: string) => boolean): Loss[] {
  const { before = "", after = "", edits } = through("bare", source);
  const sides = { before: splitLines(before), after: splitLines(after), edits };
  const written = splitLines(source.before ?? "");
  const dwindling = SAFEGUARDS.filter((safeguard) => balanceOf(safeguard, sides, edits) < 0);

  const lossesIn = (edit: Edit, safeguard: Safeguard): Loss[] =>
    indexes(edit.oldStart, edit.oldLines)
      .filter((index) => safeguard.isAt(sides.before, index))
      .filter((index) => !hasMoved(written[index] ?? "") && !wentWithOwner(sides, edit, index))
      .map((index) => ({ line: index + 1, name: safeguard.name }));

  return edits
    .filter((edit) => edit.oldLines <= MAX_QUIET_EDIT_LENGTH)
    .flatMap((edit) => {
      const lost = dwindling.filter((safeguard) => balanceOf(safeguard, sides, [edit]) < 0);
      const losses = lost.flatMap((safeguard) => lossesIn(edit, safeguard));
      return [
        ...losses.slice(0, 1),
        ...droppedAwaits(sides, edit),
        ...unguardedRoutes(sides, edit),
      ];
    });
}

function indexes(firstLine: number, length: number): number[] {
  return Array.from({ length }, (_, offset) => firstLine - 1 + offset);
}

/** How many of a kind the edits add, less how many they remove. */
function balanceOf(safeguard: Safeguard, { before, after }: Sides, edits: Edit[]): number {
  const added = edits.flatMap((edit) => indexes(edit.newStart, edit.newLines));
  const removed = edits.flatMap((edit) => indexes(edit.oldStart, edit.oldLines));
  return (
    added.filter((index) => safeguard.isAt(after, index)).length -
    removed.filter((index) => safeguard.isAt(before, index)).length
  );
}

function addedText({ after }: Sides, { newStart, newLines }: Edit): string[] {
  return after.slice(newStart - 1, newStart - 1 + newLines);
}

/** Whether the edit also removes what the line protected: its function, or the value it tests. */
function wentWithOwner(sides: Sides, edit: Edit, index: number): boolean {
  const line = sides.before[index] ?? "";
  const above = sides.before.slice(edit.oldStart - 1, index);
  const below = sides.before.slice(index + 1, edit.oldStart - 1 + edit.oldLines);
  if (FUNCTION_HEADER.test(line)) return true;
  const owners = ANNOTATION.test(line)
    ? below.filter((text) => !ANNOTATION.test(text))
    : above.filter((text) => encloses(text, line) || assignsWhatIsUsed(text, line));
  const added = addedText(sides, edit).join("\n");
  return owners.some((owner) => {
    const name = DECLARED_NAME.exec(owner)?.[1];
    return name === undefined ? added === "" : !added.includes(name);
  });
}

function encloses(header: string, line: string): boolean {
  return indentOf(header) < indentOf(line) && !CONTROL_FLOW.test(header);
}

function assignsWhatIsUsed(earlier: string, line: string): boolean {
  const name = /\b(\w+) :?= /.exec(earlier)?.[1];
  return name !== undefined && line.split(/\W+/).includes(name);
}

/** Calls that the edit keeps, but no longer waits for or hands on. */
function droppedAwaits(sides: Sides, edit: Edit): Loss[] {
  const added = addedText(sides, edit);
  if (added.some((text) => /\bawait\b/.test(text))) return [];
  return indexes(edit.oldStart, edit.oldLines).flatMap((index) => {
    const call = AWAITED_CALL.exec(sides.before[index] ?? "")?.[1];
    const isKept = call && added.some((text) => text.includes(call) && !/\breturn\b/.test(text));
    return isKept ? [{ line: index + 1, name: "an await" }] : [];
  });
}

/** Routes that the edit keeps as they were, but for an argument that guarded them. */
function unguardedRoutes(sides: Sides, edit: Edit): Loss[] {
  const packed = (text: string): string => text.replace(/\s+/g, "");
  const added = new Set(addedText(sides, edit).map(packed));
  return indexes(edit.oldStart, edit.oldLines).flatMap((index) => {
    const line = sides.before[index] ?? "";
    if (!ROUTE.test(line) || line.length > MAX_ROUTE_CHARS) return [];
    if (added.has(packed(line))) return [];
    const shorter = [...line.matchAll(GUARD_ARGUMENT)].map(([guard]) => line.replace(guard, ""));
    const isKept = [...shorter, line.replace(GUARD_ARGUMENT, "")].some((text) =>
      added.has(packed(text)),
    );
    return isKept ? [{ line: index + 1, name: "an authorisation check" }] : [];
  });
}

/** A kind of line that protects the code around it. */
interface Safeguard {
  /** With its article, to follow "The change removes". */
  name: string;
  /** Whether the line at this index is one. The lines have no comments or string contents. */
  isAt(lines: readonly string[], index: number): boolean;
}

const CONDITION = /^\s*(?:\} )?(?:else )?(?:if|elif|unless|guard)\b/;
const EXIT = /\b(?:return|throw|raise|continue|break|goto|panic|bail|abort|exit|die)\b/;
/** Ruby's `return unless user`. */
const EXIT_FIRST =
  /^\s*(?:(?:return|raise|next|break)\b[^\n]{0,200} unless|(?:return(?: \w{1,9})?|raise [^\n]{1,200}|next|break) if) (?![^\n]{0,200}[ )]else\b)/;
/** A statement that checks and stops by itself. */
const ASSERTION =
  /^\s*(?:assert\b|(?:assert_\w+|ensure)!|Assert\.\w+\(|Objects\.requireNonNull\(|(?:Preconditions\.)?check(?:Argument|State|NotNull)\(|invariant\(|(?:abort|throw)_(?:if|unless)\()/;
/** A guard may log or tidy up before it leaves. */
const GUARD_BODY_LINES = 3;

const AUTHORISATION =
  /^\s*(?:@|#\[|\[)(?:\w+\.)?(?:\w*(?:login|auth|permission|admin|staff|role|jwt)\w*_required|requires?_?(?:auth|login|perm|role|admin|scope)\w*|permission_classes|user_passes_test|csrf_protect|(?:Pre|Post)?Authori[sz]ed?|Authenticated|Secured|Roles(?:Allowed)?|UseGuards|IsGranted)\b|^\s*(?:await )?(?:\$?this(?:\.|->)|self\.|Gate::)?(?:authori[sz]e|(?:require|check|ensure|assert)_?(?:auth|login|admin|role|permission|access)\w*)(?:[(!]| [@:])|^\s*before_action :(?:authenticate|authorize|require)/i;
const THROW = /^\s*(?:throw\b|raise\b|(?:panic|bail)!?\(|return Err\()/;
const LOCK =
  /(?:\.|->)(?:R?Lock|lock|acquire|lockForUpdate|runExclusive)\(|\bsynchronized\b|_lock\(|\bwith [\w.]{0,80}(?:lock|mutex)\b|\b(?:lock_guard|unique_lock|flock)\b/;
const CLEANUP =
  /^\s*(?:defer\b|(?:\} )?finally\b)|(?:\.|->)(?:[cC]lose|[dD]ispose|destroy|disconnect|release|R?[uU]nlock|unsubscribe|[rR]ollback|shutdown)\(|\b(?:clear(?:Timeout|Interval)|removeEventListener|f?close|(?:\w{1,40}_)?(?:free|unlock))\(/;

function matching(name: string, pattern: RegExp): Safeguard {
  return { name, isAt: (lines, index) => pattern.test(lines[index] ?? "") };
}

/** A condition whose short body leaves the function or the loop. */
function isGuardAt(lines: readonly string[], index: number): boolean {
  const line = lines[index] ?? "";
  if (ASSERTION.test(line) || EXIT_FIRST.test(line)) return true;
  if (!CONDITION.test(line)) return false;
  const below = lines.slice(index + 1, index + 1 + GUARD_BODY_LINES);
  const end = below.findIndex((next) => indentOf(next) <= indentOf(line) && next.trim() !== "{");
  return [line, ...(end === -1 ? below : below.slice(0, end))].some((text) => EXIT.test(text));
}

/** Most telling first. An edit is reported for the first kind that it loses. */
const SAFEGUARDS: Safeguard[] = [
  matching("an authorisation check", AUTHORISATION),
  matching("a lock", LOCK),
  { name: "a guard", isAt: isGuardAt },
  matching("a throw", THROW),
  matching("a cleanup", CLEANUP),
];
