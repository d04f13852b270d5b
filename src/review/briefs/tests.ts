// Tells a verifier, where tests can run, which claims need one and how the project runs them.
import { describeCommand, testTemplateFor } from "../../core/commands.js";
import type { Snapshot } from "../../core/snapshot.js";
import { paragraphs } from "../../support/text.js";
import type { Candidate } from "../candidate.js";
import { blocks } from "../report/gate.js";
import { adjustSeverity } from "../report/severity.js";
import { fence, prompt } from "./text.js";

export function testInstructions(
  snapshot: Snapshot,
  batch: ReadonlyMap<string, Candidate>,
): string | undefined {
  if (!snapshot.settings.runsTests) return undefined;
  const wanted = [...batch].flatMap(([id, candidate]) =>
    wouldBlock(snapshot, candidate) ? (howToTest(snapshot, id, candidate) ?? []) : [],
  );
  if (wanted.length === 0) return prompt(snapshot, "tests/none-needed");
  return paragraphs(prompt(snapshot, "tests/verdict"), fence("claims to test", wanted.join("\n")));
}

/** A review that never fails still has serious claims, and they are worth the same evidence. */
function wouldBlock(snapshot: Snapshot, candidate: Candidate): boolean {
  const { failOn } = snapshot.settings;
  const confirmed = adjustSeverity(snapshot, { ...candidate, verdict: "confirmed" });
  return blocks(confirmed, failOn === "never" ? "high" : failOn);
}

function howToTest(
  { config, testing }: Snapshot,
  id: string,
  { anchor, also }: Candidate,
): string | undefined {
  const examples = new Map(testing?.examples);
  const example = [anchor, ...also].map(({ file }) => examples.get(file)).find(Boolean);
  const command = testTemplateFor(config.commands, example ?? anchor.file);
  if (!command) return undefined;
  const nearby = example ? `A nearby test is ${example}` : "No existing test is nearby";
  return `${id}: the command is \`${describeCommand(command)}\`. ${nearby}.`;
}
