import type { ReviewOptions } from "../../core/options.js";
import type { Report } from "../../core/report.js";
import { HOST_MODEL } from "../../core/task.js";
import { drive } from "../../run/driver.js";
import { connectModels, openRequest, type Request } from "../../run/request.js";
import { retireFailures } from "../../store/answers.js";
import type { ActiveRun } from "../../store/runs.js";
import { UsageError } from "../../support/errors.js";
import { continueHosted, type HostState } from "../host/host.js";
import { questionStep } from "../review/question.js";
import { finishedReport } from "../review/save-report.js";
import { openStored } from "./show.js";
import { questionFile } from "../../store/run-files.js";
import { maskForRun } from "../../run/trees/mask.js";

type AskOptions = ReviewOptions & {
  question: string;
  /** This worktree's latest by default. */
  run?: string;
};

/** The report ends in the new follow-up, unless there is a `failure`. A host gets tasks instead. */
export type Asked = { report: Report; failure?: string } | { host: HostState };

/** Puts a question about a finished run to the run's own model, or to the one that is named. */
export async function ask({ question: text, run: id, ...options }: AskOptions): Promise<Asked> {
  if (text.trim() === "") {
    throw new UsageError("The question is empty.", 'Ask one, as in `inquest ask "Is F1 new?"`.');
  }
  const { run } = await openStored(options, id);
  await finishedReport(run);
  const question = { text: await maskForRun(text.trim(), run), date: new Date().toISOString() };
  await retireFailures(run);

  if (run.manifest.options.model === HOST_MODEL && !options.model) {
    await questionFile.write(run, question);
    const host = await continueHosted(run);
    return host.done ? { report: await finishedReport(run) } : { host };
  }
  const request = await requestFor(run, options);
  const models = await connectModels(request);
  const asking = withModel(run, request);
  return drive(asking, models, () => questionStep(run, question, asking.snapshot));
}

/** The run's endpoint goes only with the run's model. */
async function requestFor({ manifest }: ActiveRun, options: ReviewOptions): Promise<Request> {
  const { model, baseUrl, contextWindow } = manifest.options;
  const inherited = {
    model,
    baseUrl: options.baseUrl ?? baseUrl,
    contextWindow: options.contextWindow ?? contextWindow,
  };
  const isOwnModel = model !== undefined && (options.model ?? model) === model;
  const request = await openRequest(isOwnModel ? { ...options, ...inherited } : options);
  if (request.options.model) return request;
  throw new UsageError(
    "This run had no model, and none is named to answer the question.",
    "Name one with --model or INQUEST_MODEL, such as anthropic:<id>, openai:<id> or claude-code.",
  );
}

function withModel(run: ActiveRun, { options, user }: Request): ActiveRun {
  const settings = { ...run.snapshot.settings, model: options.model, models: user.models };
  return {
    ...run,
    manifest: { ...run.manifest, options },
    snapshot: { ...run.snapshot, settings },
  };
}
