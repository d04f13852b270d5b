// The question of `inquest init` about which model or agent reviews.
import { select } from "@clack/prompts";
import { modelRequirement } from "../../app/setup/requirements.js";
import type { UserChoices } from "../../app/setup/save-user-config.js";
import { type ModelSource, visibleModels } from "../../app/setup/visible-models.js";
import type { UserConfig } from "../../core/config.js";
import type { Invocation } from "../../core/options.js";
import { forTerminal } from "../../formats/escape.js";
import { answerTo, askLine, attempt } from "./prompts.js";

type ModelChoice = Pick<UserChoices, "model" | "baseUrl">;

/** Asks until the choice has what it needs, such as its key. No model means "change nothing". */
export async function chooseModel(invocation: Invocation, user: UserConfig): Promise<ModelChoice> {
  const seen = visibleModels(invocation).map((source) => ({
    value: source,
    label: `${source.label} (${source.sign})`,
  }));
  const keep = user.model && { value: "keep" as const, label: `Keep ${forTerminal(user.model)}` };
  const another = { value: "another" as const, label: "Another model", hint: "type its name" };
  const none = { value: "keep" as const, label: "None for now", hint: "only the checks run" };
  const options = keep ? [keep, ...seen, another] : [...seen, another, none];
  for (;;) {
    const message = "Which model or agent should review? It is sent the code that it reviews.";
    const source = await answerTo(select<ModelSource | "another" | "keep">({ message, options }));
    if (source === "keep") return {};
    const model = await askForName(source);
    if (!model) continue;
    const baseUrl = model.startsWith("compatible:")
      ? await askLine({ message: "Where is its API?", placeholder: "http://localhost:8080/v1" })
      : undefined;
    const isReady = await attempt(modelRequirement(model, { model, baseUrl }, user, invocation));
    if (isReady) return { model, baseUrl };
  }
}

async function askForName(source: ModelSource | "another"): Promise<string | undefined> {
  if (source === "another") {
    const placeholder = "<provider>:<id>, compatible:<id> or exec:<command>";
    return askLine({ message: "What is the model's name?", placeholder });
  }
  const { provider, whereToFindId } = source;
  if (whereToFindId === undefined) return provider;
  const id = await askLine({ message: `What is the model's id? See ${whereToFindId}` });
  return id && (id.startsWith(`${provider}:`) ? id : `${provider}:${id}`);
}
