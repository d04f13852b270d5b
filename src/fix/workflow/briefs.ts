// Builds the task requests for the arbiter and the fixers.
import { describeCommand, type ProjectCommands, testTemplateFor } from "../../core/commands.js";
import type { Finding } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Expected, TaskRequest } from "../../core/task.js";
import { changeIntroduction } from "../../review/briefs/context.js";
import { fence, prompt } from "../../review/briefs/text.js";
import { sumOf } from "../../support/lists.js";
import { count, listSome, paragraphs, splitLines, truncate } from "../../support/text.js";
import type { ArbiterInput, FixerInput } from "./effects.js";
import { isProvable, reproducingTest } from "./state.js";

/** A fixer is shown this many lines on each side of the finding, and reads the rest itself. */
const CONTEXT_LINES = 150;
const MAX_FILE_CHARS = 30_000;
const MAX_PATCH_CHARS = 4000;
const MAX_SCOPE_NAMES = 200;
const MAX_TEST_NAMES = 8;

/** What a fixer's brief needs from the current working tree. */
interface FixerContext {
  scope: string[];
  texts: ReadonlyMap<string, string>;
  testFiles: string[];
  commands: ProjectCommands;
}

export function arbiterRequest(snapshot: Snapshot, input: ArbiterInput): TaskRequest<"arbiter"> {
  const { candidates, fixes, offersWholePass } = input;
  const sections = candidates.map(
    (finding) => `### ${finding.id}\n${claimText(finding)}\n${frameText(finding)}`,
  );
  return {
    role: "arbiter",
    name: "arbiter",
    prefix: changeIntroduction(snapshot),
    instructions: paragraphs(
      fixes.length > 0 && appliedFixesText(snapshot, fixes),
      offersWholePass && prompt(snapshot, "fixing/whole-pass"),
      "# The findings",
      ...(sections.length > 0 ? sections : ["None awaits a ruling."]),
    ),
    expected: { candidates: candidates.map(placeOf) },
    browses: true,
  };
}

export function fixerRequest(
  snapshot: Snapshot,
  { finding, opinion, previousFailure }: FixerInput,
  context: FixerContext,
): TaskRequest<"fixer"> {
  const text = context.texts.get(finding.file);
  return {
    role: "fixer",
    name: `fix-${finding.id}`,
    prefix: paragraphs(
      changeIntroduction(snapshot),
      fence("the files in scope", listSome(context.scope, MAX_SCOPE_NAMES)),
    ),
    instructions: paragraphs(
      `# The finding\n${claimText(finding)}`,
      finding.category === "spec" && snapshot.spec && fence("the spec", snapshot.spec.text),
      opinion && fence("why it is worth fixing", opinion),
      text !== undefined && fileText(finding, text),
      proofText(snapshot, finding, context),
      previousFailure &&
        `${prompt(snapshot, "fixing/again")}\n${fence("the last attempt", previousFailure)}`,
    ),
    expected: { candidates: [placeOf(finding)] },
    browses: true,
  };
}

function placeOf({ id, file, line }: Finding): Expected["candidates"][number] {
  return { id, file, line };
}

function claimText(finding: Finding): string {
  const { verdict, severity, category, summary, file, line, side, rule, section } = finding;
  const lines = [
    `${verdict}, ${severity}, ${category}: ${summary}`,
    `At ${file}:${line}${side === "old" ? " (a removed line)" : ""}: ${finding.quote.trim()}`,
    ...finding.also.map((place) => `Also ${place.file}:${place.line}: ${place.quote.trim()}`),
    `Cause: ${finding.why}`,
    `Impact: ${finding.impact}`,
    `Suggested fix: ${finding.fix}`,
    rule && `Violates ${rule.id}: ${rule.text}`,
    section && `Requirement: ${section}`,
  ];
  return fence("finding", lines.filter(Boolean).join("\n"));
}

function frameText({ file, frame }: Finding): string {
  return fence(`${file}, from line ${frame.start}`, frame.lines.join("\n"));
}

/** The excerpt has no line numbers, so that the fixer can copy an edit's `find` text from it. */
function fileText({ file, line }: Finding, text: string): string {
  const lines = splitLines(text);
  const first = Math.max(0, line - 1 - CONTEXT_LINES);
  const shown = lines.slice(first, line + CONTEXT_LINES);
  const label = `${file} as it is now, lines ${first + 1} to ${first + shown.length} of ${lines.length}`;
  return fence(label, truncate(shown.join("\n"), MAX_FILE_CHARS));
}

function proofText(snapshot: Snapshot, finding: Finding, context: FixerContext): string {
  const { file, proof } = finding;
  const reused = reproducingTest(finding);
  if (reused) {
    return paragraphs(
      prompt(snapshot, "fixing/reproduced"),
      fence(`the test ${reused.file}`, reused.content || "(It is one of the project's own tests.)"),
      fence("its output", proof?.output ?? ""),
    );
  }
  const commands = testCommandsText(context.commands, file);
  if (!isProvable(finding) || !commands) return prompt(snapshot, "fixing/no-proof");
  const nearest = context.testFiles
    .toSorted((a, b) => sharedWordCount(b, file) - sharedWordCount(a, file))
    .slice(0, MAX_TEST_NAMES);
  return paragraphs(
    prompt(snapshot, "fixing/proof"),
    fence("the test command", commands),
    nearest.length > 0 && fence("some of the project's tests", nearest.join("\n")),
  );
}

/** The command that fits the file. If none does, its tests may be in any of the packages. */
function testCommandsText(commands: ProjectCommands, file: string): string {
  const fitting = testTemplateFor(commands, file);
  if (fitting) return describeCommand(fitting);
  return (commands.packages ?? [])
    .flatMap(({ paths, directory = "", testFile: line }) =>
      line ? [`For ${paths.join(", ")}: ${describeCommand({ line, directory })}`] : [],
    )
    .join("\n");
}

/** How many words two paths share. */
function sharedWordCount(a: string, b: string): number {
  const words = new Set(b.split(/[/._-]/));
  return a.split(/[/._-]/).filter((word) => words.has(word)).length;
}

function appliedFixesText(snapshot: Snapshot, fixes: ArbiterInput["fixes"]): string {
  const reviewed = sumOf(snapshot.change.files, ({ added, removed }) => added + removed);
  const changed = fixes.flatMap(({ patch }) => patch.match(/^(?!\+\+\+ |--- )[+-]/gm) ?? []);
  return paragraphs(
    "# The fixes so far",
    prompt(snapshot, "fixing/growth"),
    `The author changed ${count(reviewed, "line")}. These fixes change ${count(changed.length, "line")}.`,
    ...fixes.map(({ finding, patch }) =>
      fence(`the fix of ${finding.id}`, `${finding.summary}\n${truncate(patch, MAX_PATCH_CHARS)}`),
    ),
  );
}
