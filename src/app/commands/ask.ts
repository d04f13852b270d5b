// `inquest ask`: has a model or a host answer a question about a finished run.
import type { ReviewOptions } from "../../core/options.js";
import type { Report } from "../../core/report.js";
import { HOST_MODEL } from "../../core/task.js";
import { drive } from "../../run/driver.js";
import { connectModels } from "../../run/connect-models.js";
import { inheritModel, openRequest, type Request } from "../../run/request.js";
import { retireFailures } from "../../store/answers.js";
import type { ActiveRun } from "../../store/runs.js";
import { UsageError } from "../../support/errors.js";
import { continueHosted, type HostState } from "../host/host.js";
import { questionStep, queueQuestion } from "../review/question.js";
import { finishedReport } from "../review/save-report.js";
import { openStored } from "./show.js";
import { maskForRun } from "../../run/trees/mask.js";

type AskOptions = ReviewOptions & {
  question: string;
  /** The run's id. The default is this branch's latest run. */
  run?: string;
};

/** Unless there is a `failure`, the report's last follow-up is the answer. A host gets tasks. */
export type Asked = { report: Report; failure?: string } | { host: HostState };

/** Asks the model named in the options, or else the model that answered the run. */
export async function ask({ question: text, run: id, ...options }: AskOptions): Promise<Asked> {
  if (text.trim() === "") {
    throw new UsageError("The question is empty.", 'Ask one, as in `inquest ask "Is F1 new?"`.');
  }
  const { run } = await openStored(options, id);
  await finishedReport(run);
  const question = { text: await maskForRun(text.trim(), run), date: new Date().toISOString() };
  await retireFailures(run);

  if (run.manifest.options.model === HOST_MODEL && !options.model) {
    await queueQuestion(run, question);
    const host = await continueHosted(run);
    return host.done ? { report: await finishedReport(run) } : { host };
  }
  const request = await requestFor(run, options);
  const models = await connectModels(request);
  const answerers = { model: request.options.model, models: request.user.models };
  return drive(run, models, () => questionStep(run, question, answerers));
}

async function requestFor(run: ActiveRun, options: ReviewOptions): Promise<Request> {
  const inherited = run.manifest.options.model ? inheritModel(run, options) : {};
  const request = await openRequest({ ...options, ...inherited });
  if (request.options.model) return request;
  throw new UsageError(
    "This run had no model, and none is named to answer the question.",
    "Name one with --model or INQUEST_MODEL, such as anthropic:<id>, openai:<id> or claude-code.",
  );
}
