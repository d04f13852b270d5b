// What the output of a project's commands means.
import { splitLines } from "../../support/text.js";

export interface CommandResult {
  /** `null` when a signal ended it. */
  code: number | null;
  /** Both streams, without colour. */
  output: string;
  stopped?: "timeout" | "output";
}

/** How a run of the project's checks ended. */
export interface Checked extends Omit<CommandResult, "output"> {
  complaints: string[];
  /** Whether a known runner reported on all of its tests. Set only for a run that failed. */
  ranAllTests?: boolean;
}

interface Runner {
  /** Tells that this runner printed the output. */
  sign: RegExp;
  /** A line that names a test which ran and failed. */
  failure: RegExp;
}

/** `node --test` reports a file that did not load as a failed test with the file's name. */
const NODE_FAILURE = /^\s*(?:not ok \d+ -|✖) (?!failing tests:)(?!.*\.[cm]?[jt]sx?(?: \(.*\))?$).+/;

const RUNNERS: Record<string, Runner> = {
  node: { sign: /^[#ℹ] duration_ms /m, failure: NODE_FAILURE },
  vitest: { sign: /^\s*Test Files {2}/m, failure: /^\s*FAIL {2}.+ > .+/ },
  jest: { sign: /^Test Suites: /m, failure: /^\s*● (?!Test suite failed to run|Console$).+/ },
  pytest: {
    sign: /\b(passed|failed|errors?|no tests ran).* in [\d.]+s/,
    failure: /^FAILED \S+::\S+/,
  },
  go: { sign: /^(FAIL|ok)\s+\S+\s+(\[|[\d.]+s)/m, failure: /^\s*--- FAIL: \S+/ },
};

/** A test can also import late, inside its own body. */
const MISSING_MODULE =
  /ERR_MODULE_NOT_FOUND|Cannot find (module|package)|does not provide an export|Failed to (load url|resolve import)|ModuleNotFoundError|ImportError/;
const NOT_COMPILED =
  /SyntaxError|IndentationError|LoadError|error TS\d+|error\[E\d+\]|could not compile|cannot find symbol|compilation (error|failed)|Parse error|no tests? (files? )?(found|ran)/i;
/** A shell's codes for a command that it cannot find or start. */
const NOT_STARTED = [126, 127];
/** Beside a known runner's failed tests: its failed files, and a compiler that ran with it. */
const FAILED_FILE =
  /^\s*(not ok \d+ -|✖(?! failing tests:)|FAIL\s|ERROR )\s*\S+|^.*\berror TS\d+.*/;
const ANY_COMPLAINT = /^.*(\b(error|fail|failed|not ok)\b|✖|\S:\d+:\d+: ).*/i;
/** A runner's words for a file of tests that never ran, or for a run that it broke off. */
const TESTS_LEFT_OUT =
  /^\s*(not ok \d+ -|✖) \S+\.[cm]?[jt]sx?( \(.*\))?$|Failed Suites|Test suite failed to run|^Test Suites: .*\d+ of \d+ total|ERROR collecting|stopping after \d+ failure|\[(build|setup) failed\]|^panic: /m;

export function didNotStart({ code }: Pick<CommandResult, "code">): boolean {
  return code !== null && NOT_STARTED.includes(code);
}

/** Only `failed` is red: a test ran, and did not hold. */
export function readProofRun(result: CommandResult): "passed" | "failed" | "unloaded" {
  const { code, output } = result;
  if (code === 0) return "passed";
  if (didNotStart(result) || MISSING_MODULE.test(output)) return "unloaded";
  const runners = runnersOf(output);
  if (runners.length === 0) return NOT_COMPILED.test(output) ? "unloaded" : "failed";
  const hasRun = failedTests(output).length > 0 || /\bERR_ASSERTION\b/.test(output);
  return hasRun ? "failed" : "unloaded";
}

export function readChecks({ code, stopped, output }: CommandResult): Checked {
  if (code === 0) return { code, stopped, complaints: [] };
  const ranAllTests = failedTests(output).length > 0 && !TESTS_LEFT_OUT.test(output);
  return { code, stopped, complaints: complaintsOf(output), ranAllTests };
}

/** What is wrong after an edit that was not wrong before it. Empty when the checks are no worse. */
export function newFailures(before: Checked, after: Checked): string[] {
  if (after.stopped) return ["they did not end"];
  if (after.code === 0) return [];
  const now = after.complaints;
  if (before.code === 0) return now.length > 0 ? now : [`exit code ${after.code}`];

  const known = before.complaints.map(withoutNumbers);
  // Failing with none of the old complaints and no new one, they broke before they got that far.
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
  return Object.values(RUNNERS).filter(({ sign }) => sign.test(output));
}

function failedTests(output: string): string[] {
  const patterns = runnersOf(output).map(({ failure }) => failure);
  return splitLines(output).flatMap((line) =>
    patterns.flatMap((form) => form.exec(line)?.[0] ?? []),
  );
}

/** A known runner's failed tests and files; otherwise every line that complains. */
function complaintsOf(output: string): string[] {
  const patterns = runnersOf(output).map(({ failure }) => failure);
  const forms = patterns.length > 0 ? [...patterns, FAILED_FILE] : [ANY_COMPLAINT];
  return splitLines(output).flatMap((line) => {
    const complaint = forms.map((form) => form.exec(line)?.[0]).find(Boolean);
    return complaint ? [complaint.trim().replace(/^not ok \d+ - | \([\d.]+ ?m?s\)$/g, "")] : [];
  });
}

/** Positions and times move from run to run. The numbers in a test's name do not. */
function withoutNumbers(complaint: string): string {
  return complaint.replace(/[:(]\d+([:,]\d+)?|^\d+:\d+|[\d.]+ ?m?s\b|\d+ (?=error|problem)/g, "");
}
