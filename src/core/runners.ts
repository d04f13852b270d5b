// Interprets the output of test runners and of the project's checks.
import { posix } from "node:path";
import { splitLines, truncate } from "../support/text.js";
import { isTestPath } from "./path-kinds.js";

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

/** What one run of a test file showed. Only `fails` demonstrates a bug. */
export type TestResult = "passes" | "fails" | "does-not-load" | "not-started" | "stopped";

export interface TestRun {
  result: TestResult;
  /** The output, masked and short enough for a report or a brief. */
  output: string;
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
  cargo: { signature: /^test result: /m, failure: /^test \S+ .*\.\.\. FAILED/ },
};

/** A missing module can look like a failed test, since a test may import inside its own body. */
const MISSING_MODULE =
  /ERR_MODULE_NOT_FOUND|Cannot find (module|package)|Failed to (load url|resolve import)|ModuleNotFoundError/;
const MISSING_EXPORT = /does not provide an export|Export named .+ not found|ImportError/;
/** What a dynamic language says when a test calls something that does not exist. */
const MISSING_MEMBER =
  /\w+\)? is not a (?:function|constructor)|has no attribute '\w+'|unexpected keyword argument '\w+'|undefined method .\w+/g;
/**
 * An interpreter or a package manager started, but did not find the runner. The codes that are left
 * out are those that npm and pnpm print after any script that fails.
 */
const MISSING_RUNNER =
  /: No module named [\w.]+$|^npm (error|ERR!) (Missing script|code (?!\d|ELIFECYCLE)|could not determine|npx canceled)|(^error |ERR_PNPM_\w+\s+)(Command|Script) ".+" not found|ERR_PNPM_(?!RECURSIVE_\w*FAIL)|^\s*(spawn ENOENT|Exit status 12[67])$/m;
/** The forms of a stack frame. The first group is the file. */
const STACK_FRAMES = [
  // JavaScript: `at total (a.js:1:2)`, `❯ total a.js:1:2`, and the heading of an uncaught error.
  /^[#\s]*(?:at |❯ )(?:.* \(?)?(?:file:\/\/)?([^\s()]+):\d+:\d+\)?(?: \{)?$/,
  /^\s+\S.* \((?:file:\/\/)?([^\s()]+):\d+:\d+\)$/,
  /^(?:# )?(?:file:\/\/)?([^\s()]+\.[cm]?[jt]sx?):\d+$/,
  // Python's own form, and pytest's.
  /^[E\s]*File "([^"]+)", line \d+/,
  /^(\S+\.py):\d+: (?:in \S+|\w+(?:Error|Exception))$/,
  // Go, Rust and Ruby.
  /^\t(\S+\.go):\d+/,
  /panicked at (\S+\.rs):\d+/,
  /^[#\s]*(?:from )?(\S+\.rb):\d+:in /,
];
/** Files outside the repository, dependencies, and the settings of tools. */
const NOT_PROJECT_CODE =
  /^(\.\.\/|\/|<|node:|[A-Za-z]:)|(^|\/)(node_modules|(site|dist)-packages|vendor)\/|\.(config|setup)\.\w+$/;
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

/** The first line of an error's message, and what follows its last line. */
const ERROR_LINE =
  /^[#\s]*[\w.]*(Error|Exception)\b.*: |^E {2,}|^\s*error(\[\w+\])?: |^panic: |panicked at |^\s+\w+_test\.go:\d+: |^\s+(expect\(|Cannot find module)/;
const END_OF_MESSAGE =
  /^[#\s]*(at |(code|name|stack|generatedMessage): |(> )?\d+ ?\||[-=⎯_]{3}|FAIL\b|Node\.js v|goroutine |note: |\.\.\.$)/;
/** The line with which vitest, jest and `node:assert` say what the signs of a diff stand for. */
const DIFF_LEGEND = /^(- Expected|\+ actual - expected)/;
const QUOTED_SOURCE = /^[#\s]*(except|raise|throw|with) /;
const MAX_FRAME_CHARS = 500;
const MAX_MESSAGE_LINES = 5;
const MAX_DIFF_LINES_PER_SIGN = 2;
const MAX_SHOWN_LINE_CHARS = 200;

export function didNotStart({ code }: Pick<CommandResult, "code">): boolean {
  return code !== null && NOT_STARTED.includes(code);
}

/** Tells what a run of one test file showed. `content` is the file's text, if it is known. */
export function classifyTestRun(run: CommandResult, file: string, content?: string): TestResult {
  const { code, output, stopped } = run;
  if (stopped) return "stopped";
  if (code === 0) return "passes";
  const isKnownRunner = runnersOf(output).length > 0;
  if (didNotStart(run) || (!isKnownRunner && MISSING_RUNNER.test(output))) return "not-started";
  if (lacksModule(output)) return "does-not-load";
  const failed = failedTests(output);
  if (content !== undefined && areOtherGoTests(output, file, content)) {
    return /^panic: /m.test(output) ? "does-not-load" : "passes";
  }
  if (splitLines(output).some((line) => isFrameInProject(line, file))) return "fails";
  if (MISSING_EXPORT.test(output)) return "does-not-load";
  if (!isKnownRunner) return NOT_COMPILED.test(output) ? "does-not-load" : "fails";
  return failed.length > 0 || /\bERR_ASSERTION\b/.test(output) ? "fails" : "does-not-load";
}

export function lacksModule(output: string): boolean {
  return MISSING_MODULE.test(output);
}

/** Whether a test failed on the base for want of a function that the head has. */
export function lacksNewMember(baseOutput: string, headOutput: string): boolean {
  return (baseOutput.match(MISSING_MEMBER) ?? []).some((words) => !headOutput.includes(words));
}

/** Go runs a whole package, so a failure may come from a file other than the one that was named. */
function areOtherGoTests(output: string, file: string, content: string): boolean {
  const names = failedTests(output).flatMap((line) => /--- FAIL: (\S+)/.exec(line)?.[1] ?? []);
  if (names.length === 0) return false;
  // Ginkgo's specs and a suite's methods run under a function that another file may declare.
  const hasOnlySpecs = !/^func (\(.*\) )?Test/m.test(content);
  if (hasOnlySpecs && output.includes(`/${posix.basename(file)}:`)) return false;
  return !names.some((name) => {
    const [test, ...subtests] = name.split("/");
    return (
      content.includes(`func ${test}(`) || subtests.some((each) => content.includes(`) ${each}(`))
    );
  });
}

/** Whether a line is a stack frame in the project's own code, as opposed to its tests. */
function isFrameInProject(line: string, testFile: string): boolean {
  const path = fileOfFrame(line);
  if (path === undefined || NOT_PROJECT_CODE.test(path) || isTestPath(path)) return false;
  return posix.basename(path) !== posix.basename(testFile);
}

function fileOfFrame(line: string): string | undefined {
  if (line.length > MAX_FRAME_CHARS) return undefined;
  return STACK_FRAMES.map((form) => form.exec(line)?.[1]).find(Boolean);
}

/**
 * The few lines of a failing test's output that say what went wrong: the test's name, the error,
 * and the innermost place in the project's code.
 */
export function decidingLines(output: string, testFile = ""): string[] {
  const lines = splitLines(output).map((line) => truncate(line, MAX_FRAME_CHARS));
  const [name] = failedTests(output);
  const start = lines.findIndex((line) => ERROR_LINE.test(line) && !QUOTED_SOURCE.test(line));
  const rest = start < 0 ? [] : lines.slice(start);
  const end = rest.findIndex((line, index) => index > 0 && endsMessage(line));
  const message = rest.slice(0, end < 0 ? undefined : end).map(withoutDecoration);
  const frames = lines.filter((line) => isFrameInProject(line, testFile));
  // Python prints the innermost frame last.
  const frame = frames[0]?.includes(".py") ? frames.at(-1) : frames[0];
  const found = [
    withoutDecoration(name ?? ""),
    ...shortMessage(message.filter(Boolean)),
    withoutDecoration(frame ?? ""),
  ].filter(Boolean);
  const last = lines.map(withoutDecoration).filter(Boolean).slice(-MAX_MESSAGE_LINES);
  return (found.length > 0 ? found : last).map((line) => truncate(line, MAX_SHOWN_LINE_CHARS));
}

/** A diff can open with many unchanged lines, so only its first lines of each sign are kept. */
function shortMessage(message: string[]): string[] {
  const legend = message.findIndex((line) => DIFF_LEGEND.test(line));
  if (legend < 0 || message.length <= MAX_MESSAGE_LINES) return message.slice(0, MAX_MESSAGE_LINES);
  const room = { "-": MAX_DIFF_LINES_PER_SIGN, "+": MAX_DIFF_LINES_PER_SIGN };
  const kept = message.slice(0, 1);
  for (const line of message.slice(Math.max(1, legend))) {
    const [sign] = line;
    if ((sign !== "-" && sign !== "+") || room[sign] === 0) continue;
    room[sign]--;
    kept.push(line);
  }
  return kept;
}

function endsMessage(line: string): boolean {
  return END_OF_MESSAGE.test(line) || fileOfFrame(line) !== undefined;
}

/** Removes what TAP and pytest put around a message, and the time that a test took. */
function withoutDecoration(line: string): string {
  return line
    .replace(/^(#|E(?=\s|$))|^\s*error: (\|-$)?| \([\d.]+ ?m?s\)$|file:\/\//g, "")
    .trim()
    .replace(/^(["'])(.*)\1$/, "$2");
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
  return Object.values(RUNNERS).filter(({ signature }) => signature.test(output));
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
