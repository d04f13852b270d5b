// Interprets the output of test runners and of the project's checks.
import { splitLines } from "../support/text.js";

export interface CommandResult {
  /** The exit code, or `null` if a signal ended the command. */
  code: number | null;
  /** Standard output and standard error, without colour codes. */
  output: string;
  stopped?: "timeout" | "output";
}

/** How a run of the project's checks ended. */
export interface ParsedCheck extends Omit<CommandResult, "output"> {
  /** The lines of output that report a failure. */
  complaints: string[];
  /** Whether a known runner reported on all of its tests. Set only for a run that failed. */
  ranAllTests?: boolean;
}

interface Runner {
  /** Matches output that only this runner prints. */
  signature: RegExp;
  /** A line that names a test which ran and failed. */
  failure: RegExp;
}

/** `node --test` reports a file that did not load as a failed test with the file's name. */
const NODE_FAILURE = /^\s*(?:not ok \d+ -|✖) (?!failing tests:)(?!.*\.[cm]?[jt]sx?(?: \(.*\))?$).+/;

const RUNNERS: Record<string, Runner> = {
  node: { signature: /^[#ℹ] duration_ms /m, failure: NODE_FAILURE },
  vitest: { signature: /^\s*Test Files {2}/m, failure: /^\s*FAIL {2}.+ > .+/ },
  jest: { signature: /^Test Suites: /m, failure: /^\s*● (?!Test suite failed to run|Console$).+/ },
  pytest: {
    signature: /\b(passed|failed|errors?|no tests ran).* in [\d.]+s/,
    failure: /^FAILED \S+::\S+/,
  },
  go: { signature: /^(FAIL|ok)\s+\S+\s+(\[|[\d.]+s)/m, failure: /^\s*--- FAIL: \S+/ },
};

/** A missing module can look like a failed test, since a test may import inside its own body. */
const MISSING_MODULE =
  /ERR_MODULE_NOT_FOUND|Cannot find (module|package)|does not provide an export|Failed to (load url|resolve import)|ModuleNotFoundError|ImportError/;
const NOT_COMPILED =
  /SyntaxError|IndentationError|LoadError|error TS\d+|error\[E\d+\]|could not compile|cannot find symbol|compilation (error|failed)|Parse error|no tests? (files? )?(found|ran)/i;
/** A shell's codes for a command that it cannot find or start. */
const NOT_STARTED = [126, 127];
/** Other lines that count with a known runner: failed test files, and TypeScript's errors. */
const FAILED_FILE =
  /^\s*(not ok \d+ -|✖(?! failing tests:)|FAIL\s|ERROR )\s*\S+|^.*\berror TS\d+.*/;
const ANY_COMPLAINT = /^.*(\b(error|fail|failed|not ok)\b|✖|\S:\d+:\d+: ).*/i;
/** What runners print when a test file never ran, or when they stopped early. */
const TESTS_LEFT_OUT =
  /^\s*(not ok \d+ -|✖) \S+\.[cm]?[jt]sx?( \(.*\))?$|Failed Suites|Test suite failed to run|^Test Suites: .*\d+ of \d+ total|ERROR collecting|stopping after \d+ failure|\[(build|setup) failed\]|^panic: /m;

export function didNotStart({ code }: Pick<CommandResult, "code">): boolean {
  return code !== null && NOT_STARTED.includes(code);
}

/** Only `failed` demonstrates a bug: it means that a test really ran and did not pass. */
export function readProofRun(result: CommandResult): "passed" | "failed" | "unloaded" {
  const { code, output } = result;
  if (code === 0) return "passed";
  if (didNotStart(result) || MISSING_MODULE.test(output)) return "unloaded";
  const runners = runnersOf(output);
  if (runners.length === 0) return NOT_COMPILED.test(output) ? "unloaded" : "failed";
  const hasRun = failedTests(output).length > 0 || /\bERR_ASSERTION\b/.test(output);
  return hasRun ? "failed" : "unloaded";
}

export function readChecks({ code, stopped, output }: CommandResult): ParsedCheck {
  if (code === 0) return { code, stopped, complaints: [] };
  const ranAllTests = failedTests(output).length > 0 && !TESTS_LEFT_OUT.test(output);
  return { code, stopped, complaints: complaintsOf(output), ranAllTests };
}

/** The failures after an edit that were not there before it. Empty when the checks are no worse. */
export function newFailures(before: ParsedCheck, after: ParsedCheck): string[] {
  if (after.stopped) return ["they did not end"];
  if (after.code === 0) return [];
  const now = after.complaints;
  if (before.code === 0) return now.length > 0 ? now : [`exit code ${after.code}`];

  const known = before.complaints.map(withoutNumbers);
  // The checks failed with no recognised message. If they printed some before, they now break
  // earlier.
  if (now.length === 0) {
    return known.length > 0 || after.code !== before.code ? [`exit code ${after.code}`] : [];
  }
  return now.filter((complaint) => {
    const index = known.indexOf(withoutNumbers(complaint));
    if (index >= 0) known.splice(index, 1);
    return index < 0;
  });
}

function runnersOf(output: string): Runner[] {
  return Object.values(RUNNERS).filter(({ signature: sign }) => sign.test(output));
}

function failedTests(output: string): string[] {
  const patterns = runnersOf(output).map(({ failure }) => failure);
  return splitLines(output).flatMap((line) =>
    patterns.flatMap((form) => form.exec(line)?.[0] ?? []),
  );
}

/** The failed tests and files of a known runner, or else every line that looks like an error. */
function complaintsOf(output: string): string[] {
  const patterns = runnersOf(output).map(({ failure }) => failure);
  const forms = patterns.length > 0 ? [...patterns, FAILED_FILE] : [ANY_COMPLAINT];
  return splitLines(output).flatMap((line) => {
    const complaint = forms.map((form) => form.exec(line)?.[0]).find(Boolean);
    return complaint ? [complaint.trim().replace(/^not ok \d+ - | \([\d.]+ ?m?s\)$/g, "")] : [];
  });
}

/**
 * Removes positions and timings, which vary between runs, but keeps the numbers in a test's name.
 */
function withoutNumbers(complaint: string): string {
  return complaint.replace(/[:(]\d+([:,]\d+)?|^\d+:\d+|[\d.]+ ?m?s\b|\d+ (?=error|problem)/g, "");
}
