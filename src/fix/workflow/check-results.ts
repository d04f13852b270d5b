// Decides whether the results of `commands.check` are enough to judge an edit.
import { type ParsedCheck, newFailures } from "../../core/runners.js";

/**
 * How far a command got. A failing `linter` proves nothing, but does not keep any test from
 * running. A `partial` run failed and may have stopped early, so it could fail in the same way with
 * any edit.
 */
type CheckReach = "complete" | "linter" | "partial";

/** How one command of `commands.check` ended. */
export interface CheckResult extends ParsedCheck {
  command: string;
  reach: CheckReach;
}

/** The scripts of the project's package.json, by name. */
export type PackageScripts = Record<string, string | undefined>;

const SEPARATOR = /&&|\|\||;|\n/;
const SCRIPT_CALL =
  /^(?:npm|pnpm|yarn|bun)(?: -s| --silent)? (?:run(?:-script)? )?(?:-s |--silent )?([\w:.-]+)(.*)$/;
/** Steps that only set the shell up. */
const SET_UP = /^(?:cd|export|set|source|\.) /;
const TEST_RUNNER = /\b(?:node|tsx|vitest|jest|pytest|go test|react-scripts test)\b/;
const MENTIONS_TESTS = /test|spec|jest/;
const STOPS_AT_FIRST_FAILURE =
  / (?:-[a-z]*x[a-z]*|-b|--bail|--exitfirst|--maxfail|--stepwise|--sw|-failfast)\b/;
const LINTER =
  /lint|\b(?:tsc|type-?check|vet|clippy|ruff|mypy|pyright|flake8|biome|prettier|black|fmt|rubocop|phpstan|shellcheck)\b/;
/** A linter's message starts with a position, whereas a test's stack trace does not. */
const DIAGNOSTIC = /^(?:\S+[:(]\d+[:,]\d+\)?:|\d+:\d+) /;
/** Programs that run steps of their own, which cannot be seen from here. */
const TASK_RUNNER =
  /\b(?:make|just|task|sh|bash|tox|nox|turbo|nx|lerna|run-[sp]|npm-run-all2?|concurrently|npm|pnpm|yarn|cargo|mvnw?|gradlew?)\b|--workspaces/;

/** A failed command counts as complete only where its text and its output both show that. */
export function checkReachOf(
  command: string,
  checked: ParsedCheck,
  scripts: PackageScripts,
): CheckReach {
  if (checked.code === 0) return "complete";
  const steps = stepsOf(command, scripts);
  if (checked.ranAllTests) {
    // A test runner has printed its report, so the linters before it must have passed.
    const [step = "", ...later] = steps.slice(steps.findIndex((each) => !isLinter(each)));
    const isWhole = later.length === 0 && TEST_RUNNER.test(step);
    return isWhole && !STOPS_AT_FIRST_FAILURE.test(step) ? "complete" : "partial";
  }
  if (steps.every(isLinter)) return "linter";
  const [step = "", ...later] = steps;
  const isOneProgram = later.length === 0 && !TASK_RUNNER.test(step) && !MENTIONS_TESTS.test(step);
  const hasDiagnostics = checked.complaints.some((complaint) => DIAGNOSTIC.test(complaint));
  return isOneProgram && hasDiagnostics ? "linter" : "partial";
}

/** Returns the reason why these results cannot show that an edit broke nothing, if there is one. */
export function whyInconclusive(results: readonly CheckResult[]): string | undefined {
  const hasComplete = results.some(({ reach }) => reach === "complete");
  const culprit = results.find(({ reach }) => reach === "partial" || !hasComplete);
  return (
    culprit &&
    `\`${culprit.command}\` fails and may have stopped early, so the checks prove nothing about the edits. Make it pass, or list its steps one by one in commands.check`
  );
}

/**
 * Compares the current results with those from before any edit, and returns why the edits cannot be
 * accepted, if there is a reason. `reachedLater` are the current results of packages that only the
 * edits touched.
 */
export function whyNotGreen(
  first: readonly CheckResult[],
  now: readonly CheckResult[],
  reachedLater: readonly CheckResult[],
): string | undefined {
  const broken = now.find((result) => {
    const before = first.find(({ command }) => command === result.command);
    if (before) return newFailures(before, result).length > 0;
    // With no earlier result to compare with, the edits may have caused the failures. A linter of
    // the change itself is let off, since it is new only when the user has rewritten the commands.
    return result.code !== 0 && (result.reach === "complete" || reachedLater.includes(result));
  });
  if (!broken) return whyInconclusive(now);
  return `\`${broken.command}\` has failures that were not seen before the edits`;
}

function isLinter(step: string): boolean {
  // The words after a linter's name are paths, unless they are the steps of a task runner.
  const name = LINTER.exec(step);
  return (
    name !== null && !MENTIONS_TESTS.test(TASK_RUNNER.test(step) ? step : step.slice(0, name.index))
  );
}

/** The programs that a shell line runs in turn, with package scripts expanded. */
function stepsOf(line: string, scripts: PackageScripts): string[] {
  const steps = line.split(SEPARATOR).map((step) => step.trim());
  // After a `cd`, a script's name refers to another package.json.
  const known = steps.some((step) => step.startsWith("cd ")) ? {} : scripts;
  return steps
    .filter((step) => step !== "" && !SET_UP.test(step))
    .flatMap((step) => {
      const [, name = "", rest = ""] = SCRIPT_CALL.exec(step) ?? [];
      const script = Object.hasOwn(known, name) ? known[name] : undefined;
      if (script === undefined || /^ (?:-[wr]|--(?:workspace|prefix|filter))/.test(rest)) {
        return [step];
      }
      const lines = [known[`pre${name}`], script + rest, known[`post${name}`]];
      // A script that calls itself must not be expanded for ever.
      return lines.flatMap((each) => stepsOf(each ?? "", { ...known, [name]: undefined }));
    });
}
