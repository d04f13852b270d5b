// `inquest triage` with no decision: shows each finding, and asks what to do about it.
import { intro, log, type Option, outro, select } from "@clack/prompts";
import { ask } from "../../app/commands/ask.js";
import { fixStored } from "../../app/commands/fix.js";
import { namedFindings } from "../../app/commands/named-findings.js";
import { openStored } from "../../app/commands/show.js";
import { triage } from "../../app/commands/triage.js";
import { unansweredNotice } from "../../app/review/question.js";
import { finishedReport } from "../../app/review/save-report.js";
import type { Finding, Triage } from "../../core/finding.js";
import type { Report } from "../../core/report.js";
import { needsNoFixer } from "../../fix/workflow/rulings.js";
import { inFixOrder } from "../../formats/finding-text.js";
import { headline } from "../../formats/run-text.js";
import { renderFindings, renderReply } from "../../formats/text/report.js";
import { EXIT } from "../../review/report/gate.js";
import { openRequest } from "../../run/request.js";
import { type ModelFlags, modelOptionsOf, sandboxChoice } from "../flags.js";
import { type FolderFlag, invoke } from "../invocation.js";
import { printProse, tell } from "../output.js";
import { deliver } from "../report-output.js";
import { answerTo, askLine, attempt, converse, fitted, messageView } from "./prompts.js";

type Flags = FolderFlag & ModelFlags & { run?: string; sandbox?: boolean };

/** The flags of a walk, once it knows its run and whether a model or a host can answer for it. */
type Walk = Flags & { run: string; hasModel: boolean };

type Action =
  "fix" | "widen" | "route-code" | "route-spec" | "dismiss" | "skip" | "ask" | "later" | "stop";

const ACTIONS: Record<Action, { label: string; hint: string }> = {
  fix: { label: "Fix", hint: "in the working tree, after the last finding" },
  widen: { label: "Apply the parked fix", hint: "after the last finding" },
  "route-code": { label: "Fix the code", hint: "the spec is right" },
  "route-spec": { label: "Keep the code", hint: "you will change the spec" },
  dismiss: { label: "Dismiss", hint: "it is no fault; do not raise it again" },
  skip: { label: "Skip", hint: "it is a fault, but it should not block" },
  ask: { label: "Ask", hint: "put a question to the model" },
  later: { label: "Decide later", hint: "it stays as it is" },
  stop: { label: "Stop here", hint: "the rest stay as they are" },
};

/**
 * Asks about the named findings, or else about all that are open. Decisions are stored at once. Fixes
 * are slow, so they run together when the questions are over.
 */
export async function walkFindings(names: string[], flags: Flags): Promise<void> {
  const { run } = await invoke(flags, (where) => openStored(where, flags.run));
  const { options } = await invoke(flags, (where) =>
    openRequest({ ...modelOptionsOf(flags), ...where }),
  );
  const hasModel = (run.manifest.options.model ?? options.model) !== undefined;
  // A review that starts in the meantime must not become the run that is decided on.
  const walk = { ...flags, run: run.id, hasModel };
  const first = await finishedReport(run);
  // Names are resolved once, since a finding that is added later may be at a named line too.
  const named = namedFindings(names, first, run);
  const toAskAbout = ({ findings }: Report): Finding[] =>
    named.length > 0
      ? named.flatMap(({ id }) => findings.filter((finding) => finding.id === id))
      : inFixOrder(findings);
  if (toAskAbout(first).length === 0) {
    return printProse(`There is nothing to decide. ${headline(first)}.`);
  }
  const chosen = new Map<string, Action>();
  const idsFor = (...actions: Action[]): string[] =>
    [...chosen].filter(([, action]) => actions.includes(action)).map(([id]) => id);
  const pending = (): { parked: string[]; others: string[] } => ({
    parked: idsFor("widen"),
    others: idsFor("fix", "route-code", "route-spec"),
  });

  async function askAboutEach(): Promise<void> {
    intro(`Run ${run.id}: ${headline(first)}`);
    while (idsFor("stop").length === 0) {
      // The report is read again, since the answer to a question can add findings.
      const waiting = toAskAbout(await finishedReport(run)).filter(({ id }) => !chosen.has(id));
      const [finding] = waiting;
      if (!finding) break;
      const position = `${chosen.size + 1} of ${chosen.size + waiting.length}`;
      chosen.set(finding.id, await askAbout(finding, position, walk));
    }
    const { parked, others } = pending();
    const all = [...parked, ...others];
    outro(all.length > 0 ? `Working on ${all.join(", ")}` : headline(await finishedReport(run)));
    if (all.length > 0) await fix(parked, others, walk);
  }

  await converse(askAboutEach, () => {
    const command = (ids: string[], flag = ""): string[] =>
      ids.length > 0 ? [`\`inquest fix ${ids.join(" ")}${flag} --run ${run.id}\``] : [];
    const { parked, others } = pending();
    const unfixed = [...command(parked, " --widen"), ...command(others)].join(", then ");
    return `Your decisions are stored.${unfixed && ` To make the fixes, run ${unfixed}.`}`;
  });
}

/** `widen` is consent to the parked patches alone, so they are applied apart from the others. */
async function fix(parked: string[], others: string[], walk: Walk): Promise<void> {
  const options = { ...modelOptionsOf(walk), sandbox: sandboxChoice(walk) };
  const apply = (ids: string[], widen?: true): ReturnType<typeof fixStored> =>
    invoke(walk, (where) => fixStored({ ...options, ...where }, { run: walk.run, ids, widen }));
  if (parked.length > 0 && others.length > 0) await apply(parked, true);
  const { run, report } = await (others.length > 0 ? apply(others) : apply(parked, true));
  if (report) return deliver({ run, report }, {});
  tell(leftForAgent("the fixes", walk));
  process.exitCode = EXIT.incomplete;
}

function leftForAgent(work: string, { run }: Walk): string {
  return `Your coding agent answered this run, so it gets ${work} too. Tell it to go on with \`inquest host next --run ${run}\`. With --model, that model answers instead.`;
}

async function askAbout(finding: Finding, position: string, walk: Walk): Promise<Action> {
  log.message(renderFindings([finding], messageView()).trimEnd());
  for (;;) {
    const message = `What about ${finding.id}? (${position})`;
    const action = await answerTo(select({ message, options: optionsFor(finding, walk) }));
    if (await attempt(perform(action, finding, walk))) return action;
  }
}

/** What needs a model is refused now, and not after all the questions have been answered. */
function optionsFor(finding: Finding, { hasModel }: Walk): Option<Action>[] {
  const actions: Action[] = [...fixesFor(finding), "dismiss", "skip", "ask", "later", "stop"];
  return actions.map((value) => {
    const fixesCode = value === "fix" || value === "route-code";
    const needsModel = value === "ask" || (fixesCode && !needsNoFixer({}, finding));
    const refusal = needsModel && !hasModel && { disabled: true, hint: "needs --model" };
    return { value, ...ACTIONS[value], ...refusal } as Option<Action>;
  });
}

function fixesFor({ parkedFix, category, outcome }: Finding): Action[] {
  if (outcome === "fixed") return [];
  if (parkedFix) return ["widen"];
  return category === "spec" ? ["route-code", "route-spec"] : ["fix"];
}

/** Returns whether the finding is dealt with. If it is not, the same question is asked again. */
async function perform(action: Action, { id }: Finding, walk: Walk): Promise<boolean> {
  const record = (decision: Triage["decision"], reason?: string): Promise<unknown> =>
    invoke(walk, (where) => triage(where, { finding: id, run: walk.run, decision, reason }));
  if (action === "ask") {
    const question = await askLine({ message: `What do you want to know about ${id}?` });
    if (question) await showReply(`About ${id}: ${question}`, walk);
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

async function showReply(question: string, walk: Walk): Promise<void> {
  const options = { question, run: walk.run, ...modelOptionsOf(walk) };
  const asked = await invoke(walk, (where) => ask({ ...options, ...where }));
  if ("host" in asked) return log.info(fitted(leftForAgent("the question", walk)));
  const { report, failure } = asked;
  const followUp = report.followUps?.at(-1);
  if (failure || !followUp) return log.error(fitted(unansweredNotice(failure)));
  log.message(renderReply(report, followUp, messageView()).trimEnd());
}
