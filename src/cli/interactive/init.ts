// `inquest init` on a terminal: asks for a model and for trust, tries the commands, and reviews.
import { confirm, intro, log, outro } from "@clack/prompts";
import { dryRun } from "../../app/review/dry-run.js";
import { runReview } from "../../app/review/review.js";
import { diagnose } from "../../app/setup/doctor.js";
import { firstScope } from "../../app/setup/first-scope.js";
import type { PlacedFile } from "../../app/setup/init.js";
import type { Requirement } from "../../app/setup/requirements.js";
import { saveUserConfig } from "../../app/setup/save-user-config.js";
import { loadUserConfig } from "../../config/user.js";
import type { Invocation } from "../../core/options.js";
import { EXIT } from "../../review/report/gate.js";
import { isTrusted } from "../../run/snapshot/project-checks.js";
import { openRepoContext } from "../../store/runs.js";
import { sandboxChoice } from "../flags.js";
import { type FolderFlag, invoke, pathFrom } from "../invocation.js";
import { estimateText } from "../progress.js";
import { deliver } from "../report-output.js";
import { chooseModel } from "./choose-model.js";
import { answerTo, converse, fitted } from "./prompts.js";

type Flags = FolderFlag & { sandbox?: boolean };

/** Goes on from the files that `init` has placed, which `summary` describes. */
export function finishSetUp(
  flags: Flags,
  { summary, files }: { summary: string; files: PlacedFile[] },
): Promise<void> {
  let isSaved = false;
  async function setUp(): Promise<void> {
    intro("Set up Inquest");
    log.step(fitted(summary));
    const isAllowed = await askAndSave({ cwd: pathFrom(flags), env: process.env });
    isSaved = true;
    await tryCommands(flags, isAllowed);
    await review(flags, files);
  }
  return converse(setUp, () =>
    isSaved
      ? "Stopped. Your answers are saved, and `inquest` reviews your current work."
      : "Stopped before your answers were saved. `inquest init` asks again.",
  );
}

/** Nothing is saved until both questions are answered. Returns whether the tests may run. */
async function askAndSave(invocation: Invocation): Promise<boolean> {
  const { env } = invocation;
  const user = await loadUserConfig(env);
  const { repository } = await openRepoContext(invocation);
  if (env.INQUEST_MODEL) log.step("INQUEST_MODEL is set, and names the model.");
  const choice = env.INQUEST_MODEL ? {} : await chooseModel(invocation, user);
  const wasTrusted = isTrusted(repository, user);
  const trust = !wasTrusted && (await askForTrust()) ? repository.root : undefined;
  if (choice.model ?? trust) {
    const path = await saveUserConfig(env, { ...choice, trust });
    log.step(fitted(`Saved in ${path}`));
  }
  return wasTrusted || trust !== undefined;
}

function askForTrust(): Promise<boolean> {
  log.message(
    fitted(
      "In a repository that you trust, a review runs its check commands and its tests, on any branch, and can back a finding with a test that fails.",
    ),
  );
  const message = "Trust this repository to run its tests?";
  return answerTo(confirm({ message, initialValue: false }));
}

/** Without trust nothing runs, and the commands' programs are only looked for. */
async function tryCommands(flags: Flags, run: boolean): Promise<void> {
  if (run) log.step("Trying the commands on a copy of the working tree");
  const options = { run, sandbox: sandboxChoice(flags) };
  const { needs } = await invoke(flags, (invocation) => diagnose(invocation, options));
  for (const need of needs.filter((each) => isWorthTelling(each, run))) {
    const { name, status, detail, remedy = "" } = need;
    if (status === "ok") log.success(fitted(detail));
    else log.warn(fitted(`${name}: ${detail}\n${remedy}`));
  }
}

/** The user has just chosen whether to have a model, and needs the sandbox only to run tests. */
function isWorthTelling({ name, status }: Requirement, runsTests: boolean): boolean {
  if (status === "ok") return name.startsWith("run ");
  if (name === "model") return status === "broken";
  return name !== "sandbox" || runsTests;
}

async function review(flags: Flags, files: PlacedFile[]): Promise<void> {
  const scope = await invoke(flags, (invocation) => firstScope(invocation, files));
  if (!scope) return outro("There is no change to review yet. Make one, and run `inquest`.");
  const options = { scope, sandbox: sandboxChoice(flags) };
  const plan = await invoke(flags, (invocation) => dryRun({ ...options, ...invocation }));
  if (plan.model) {
    log.message(fitted(`A first review of ${plan.scope}: ${estimateText(plan.estimate)}.`));
    const isWanted = await answerTo(confirm({ message: "Run it now?" }));
    if (!isWanted) return outro("All set. `inquest` reviews your current work.");
  }
  outro("Here is a first review. From now on, `inquest` reviews your current work.");
  await deliver(await invoke(flags, (invocation) => runReview({ ...options, ...invocation })), {});
  // A review that finds a blocker has worked, so the set-up has succeeded.
  if (process.exitCode === EXIT.blocked) process.exitCode = EXIT.passed;
}
