// Recognises the lines that protect other code: guards, locks, throws, cleanups and access checks.
import { indentOf } from "./changed-text.js";

/** A kind of line that protects the code around it. */
export interface Safeguard {
  /** Includes its article, because it follows "The change removes" in the summary. */
  name: string;
  /** Whether the line at this index is one. The lines have no comments or string contents. */
  isAt(lines: readonly string[], index: number): boolean;
}

/** A line that opens a block which is not a function or a class, or a line with no code. */
export const CONTROL_FLOW =
  /^\s*(?:\} ?)?(?:if|else|elif|for|while|do|switch|case|default|match|try|catch|except|finally|(?:async )?with|synchronized|defer|select|loop|unless)\b|^\s*\{?\s*$/;
const CONDITION = /^\s*(?:\} )?(?:else )?(?:if|elif|unless|guard)\b/;
const EXIT = /\b(?:return|throw|raise|continue|break|goto|panic|bail|abort|exit|die)\b/;
/** Ruby's `return unless user`. */
const EXIT_FIRST =
  /^\s*(?:(?:return|raise|next|break)\b[^\n]{0,200} unless|(?:return(?: \w{1,9})?|raise [^\n]{1,200}|next|break) if) (?![^\n]{0,200}[ )]else\b)/;
/** A statement that both tests a condition and stops if it fails. */
const ASSERTION =
  /^\s*(?:assert\b|(?:assert_\w+|ensure)!|Assert\.\w+\(|Objects\.requireNonNull\(|(?:Preconditions\.)?check(?:Argument|State|NotNull)\(|invariant\(|(?:abort|throw)_(?:if|unless)\()/;
/** A guard may log or clean up before it exits, so this many lines of its body are searched. */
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

/** Whether the line is an assertion, or a condition whose short body exits the function or loop. */
function isGuardAt(lines: readonly string[], index: number): boolean {
  const line = lines[index] ?? "";
  if (ASSERTION.test(line) || EXIT_FIRST.test(line)) return true;
  if (!CONDITION.test(line)) return false;
  const below = lines.slice(index + 1, index + 1 + GUARD_BODY_LINES);
  const end = below.findIndex((next) => indentOf(next) <= indentOf(line) && next.trim() !== "{");
  return [line, ...(end === -1 ? below : below.slice(0, end))].some((text) => EXIT.test(text));
}

export const GUARD: Safeguard = { name: "a guard", isAt: isGuardAt };

/** Ordered by importance, because an edit is reported only for the first kind that it removes. */
export const SAFEGUARDS: Safeguard[] = [
  matching("an authorisation check", AUTHORISATION),
  matching("a lock", LOCK),
  GUARD,
  matching("a throw", THROW),
  matching("a cleanup", CLEANUP),
];
