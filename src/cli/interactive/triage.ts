// `inquest triage` with no id: shows each open finding, and asks what to do about it.
import { intro, log, type Option, outro, select } from "@clack/prompts";
import { fixStored } from "../../app/commands/fix.js";
import { openStored } from "../../app/commands/show.js";
import { triage } from "../../app/commands/triage.js";
import { finishedReport } from "../../app/review/save-report.js";
import type { Finding, Triage } from "../../core/finding.js";
import { inFixOrder } from "../../formats/finding-text.js";
import { headline } from "../../formats/run-text.js";
import { renderFindings } from "../../formats/text/report.js";
import { EXIT } from "../../review/report/gate.js";
import { askQuestion } from "../commands/ask.js";
import { type ModelFlags, modelOptionsOf, sandboxChoice } from "../flags.js";
import { type FolderFlag, invoke } from "../invocation.js";
import { print, tell } from "../output.js";
import { deliver } from "../report-output.js";
import { answerTo, askLine, attempt, converse, messageView } from "./prompts.js";

type Flags = FolderFlag & ModelFlags & { run?: string; sandbox?: boolean };

type Action =
  "fix" | "widen" | "route-code" | "route-spec" | "dismiss" | "skip" | "ask" | "later" | "stop";

const ACTIONS: Record<Action, { label: string; hint: string }> = {
  fix: { label: "Fix", hint: "in the working tree, after the last finding" },
  widen: { label: "Apply the parked fix", hint: "after the last finding" },
  "route-code": { label: "Fix the code", hint: "the spec is right" },
  "route-spec": { label: "Keep the code", hint: "the spec must change" },
  dismiss: { label: "Dismiss", hint: "it is no fault; do not raise it again" },
  skip: { label: "Skip", hint: "it is a fault, but it should not block" },
  ask: { label: "Ask", hint: "put a question to the model" },
  later: { label: "Decide later", hint: "it stays open" },
  stop: { label: "Stop here", hint: "the rest stay open" },
};

/** Decisions are stored at once. Fixes are slow, so they run together when the questions are over. */
export async function walkFindings(given: Flags): Promise<void> {
  const { run } = await invoke(given, (invocation) => openStored(invocation, given.run));
  // A review that starts in the meantime must not become the run that is decided on.
  const flags = { ...given, run: run.id };
  const first = await finishedReport(run);
  if (inFixOrder(first.findings).length === 0) {
    return print(`There is nothing to decide. ${headline(first)}.`);
  }
  const chosen = new Map<string, Action>();
  const idsFor = (...actions: Action[]): string[] =>
    [...chosen].filter(([, action]) => actions.includes(action)).map(([id]) => id);

  async function askAboutEach(): Promise<void> {
    intro(`Run ${run.id}: ${headline(first)}`);
    while (idsFor("stop").length === 0) {
      // The report is read again, since the answer to a question can add findings.
      const { findings } = await finishedReport(run);
      const waiting = inFixOrder(findings).filter(({ id }) => !chosen.has(id));
      const [finding] = waiting;
      if (!finding) break;
      const position = `${chosen.size + 1} of ${chosen.size + waiting.length}`;
      chosen.set(finding.id, await askAbout(finding, position, flags));
    }
    const [parked, others] = [idsFor("widen"), idsFor("fix", "route-code")];
    const all = [...parked, ...others];
    outro(all.length > 0 ? `Fixing ${all.join(", ")}` : headline(await finishedReport(run)));
    if (all.length > 0) await fix(parked, others, flags);
  }

  await converse(askAboutEach, () => {
    const command = (ids: string[], flag = ""): string[] =>
      ids.length > 0 ? [`inquest fix ${ids.join(" ")}${flag} --run ${run.id}`] : [];
    const unfixed = [
      ...command(idsFor("widen"), " --widen"),
      ...command(idsFor("fix", "route-code")),
    ].join(", then ");
    return `Your decisions are stored.${unfixed && ` Not fixed yet: ${unfixed}`}`;
  });
}

/** `widen` is consent to the parked patches alone, so they are applied apart from the others. */
async function fix(parked: string[], others: string[], flags: Flags): Promise<void> {
  const options = { ...modelOptionsOf(flags), sandbox: sandboxChoice(flags) };
  const apply = (ids: string[], widen?: true): ReturnType<typeof fixStored> =>
    invoke(flags, (where) => fixStored({ ...options, ...where }, { run: flags.run, ids, widen }));
  if (parked.length > 0 && others.length > 0) await apply(parked, true);
  const { run, report } = await (others.length > 0 ? apply(others) : apply(parked, true));
  if (report) return deliver({ run, report }, {});
  tell("The fixes wait for the agent that answered this run: `inquest host next` lists its tasks.");
  process.exitCode = EXIT.incomplete;
}

async function askAbout(finding: Finding, position: string, flags: Flags): Promise<Action> {
  log.message(renderFindings([finding], messageView()).trimEnd());
  for (;;) {
    const message = `What about ${finding.id}? (${position})`;
    const action = await answerTo(select({ message, options: optionsFor(finding) }));
    if (await attempt(perform(action, finding, flags))) return action;
  }
}

function optionsFor(finding: Finding): Option<Action>[] {
  const actions: Action[] = [...fixesFor(finding), "dismiss", "skip", "ask", "later", "stop"];
  return actions.map((value) => ({ value, ...ACTIONS[value] }) as Option<Action>);
}

function fixesFor({ parkedFix, category }: Finding): Action[] {
  if (parkedFix) return ["widen"];
  return category === "spec" ? ["route-code", "route-spec"] : ["fix"];
}

/** Returns whether the finding is dealt with. If it is not, the same question is asked again. */
async function perform(action: Action, { id }: Finding, flags: Flags): Promise<boolean> {
  const record = (decision: Triage["decision"], reason?: string): Promise<unknown> =>
    invoke(flags, (where) => triage(where, { finding: id, run: flags.run, decision, reason }));
  if (action === "ask") {
    const question = await askLine({ message: `What do you want to know about ${id}?` });
    if (!question) return false;
    print("");
    await askQuestion([`About ${id}:`, question], flags);
    // `ask` exits as the run does, whereas deciding succeeds even when a finding blocks.
    process.exitCode = undefined;
    return false;
  }
  if (action === "dismiss" || action === "skip") {
    const reason = await askLine({ message: "Why? The next reader of this finding sees it." });
    if (!reason) return false;
    await record(action, reason);
  }
  if (action === "route-code" || action === "route-spec") await record(action);
  return true;
}
