// Runs one test file on a frozen tree, with the project's own command, and says what it showed.
import { type ProjectCommands, testCommandFor } from "../../core/commands.js";
import { classifyTestRun, decidingLines, type TestRun } from "../../core/runners.js";
import type { Sandbox, SandboxJob } from "../../sandbox/sandbox.js";

export interface TestJob extends Pick<SandboxJob, "tree" | "files" | "timeoutMs"> {
  /** The test's path from the repository's root. */
  file: string;
  /** The test's text. Without it, the file must be in the tree. */
  content?: string;
}

const MAX_OUTPUT_CHARS = 5000;

const WHY_STOPPED = {
  timeout: "(Stopped, because it took too long.)",
  output: "(Stopped, because it printed too much.)",
};

export async function runTestFile(
  sandbox: Sandbox,
  commands: ProjectCommands,
  { file, content, files, ...job }: TestJob,
): Promise<TestRun> {
  const command = testCommandFor(commands, file);
  if (!command) return { result: "not-started", output: `No testFile command fits ${file}.` };
  const isGo = file.endsWith(".go");
  const text = content ?? (isGo ? await sandbox.textOf(job.tree, file) : undefined);
  const goFlag = isGo ? onlyGoTestsIn(text) : undefined;
  const ran = await sandbox.run({
    ...job,
    command: command.line,
    directory: command.directory,
    files: content === undefined ? files : { ...files, [file]: content },
    goFlag,
  });
  const output = shortened(ran.output.trim(), file);
  return {
    // An existing file with no test function, such as a suite's methods, runs through other files.
    result: classifyTestRun(ran, file, goFlag ? text : content),
    output: ran.stopped ? `${output}\n${WHY_STOPPED[ran.stopped]}`.trim() : output,
  };
}

/** Go runs a whole package, whose other tests may be slow or need a network that is not there. */
function onlyGoTestsIn(content = ""): string | undefined {
  const names = content.match(/(?<=^func )(?:Test|Example|Fuzz)\w*/gm);
  return names ? `-run=^(${names.join("|")})$` : undefined;
}

/** Keeps the end, where runners sum up, and as much again from where the failure is reported. */
function shortened(output: string, file: string): string {
  if (output.length <= MAX_OUTPUT_CHARS) return output;
  const half = MAX_OUTPUT_CHARS / 2;
  const positions = decidingLines(output, file).map((line) => output.indexOf(line));
  const first = Math.min(...positions.filter((at) => at >= 0), output.length - MAX_OUTPUT_CHARS);
  const start = output.lastIndexOf("\n", first) + 1;
  const parts = [output.slice(start, start + half), output.slice(-half)];
  return `${start > 0 ? "…\n" : ""}${parts.join("\n…\n")}`;
}
