import { loadProjectConfig } from "../../config/project.js";
import { loadUserConfig } from "../../config/user.js";
import type { UserConfig } from "../../core/config.js";
import type { Invocation } from "../../core/options.js";
import type { Repository } from "../../git/repository.js";
import { keyHider } from "../../models/models.js";
import { isTrusted } from "../../run/snapshot/project-checks.js";
import { withWorkingFiles } from "../../run/trees/working-files.js";
import { openRepoContext, type RunOptions } from "../../store/runs.js";
import { storeOf } from "../../store/store.js";
import { unique } from "../../support/lists.js";
import {
  broken,
  commandNeed,
  gitNeed,
  grammarNeeds,
  missing,
  modelNeed,
  type Requirement,
  stateNeed,
} from "./needs.js";
import {
  byDefault,
  byFlag,
  byUser,
  byVariable,
  type EffectiveSetting,
  modelChoice,
  modelSettings,
  projectSettings,
  resolveSetting,
} from "./settings.js";

export interface Diagnosis {
  settings: EffectiveSetting[];
  needs: Requirement[];
}

interface LookupContext extends Diagnosis {
  flags: RunOptions;
  invocation: Invocation;
  user: UserConfig;
}

const NO_USER_CONFIG: UserConfig = { models: {}, endpoints: {}, trusted: [], rules: [] };

/** What a review with these flags would use and lack. One fault does not hide the next. */
export async function diagnose(invocation: Invocation, flags: RunOptions): Promise<Diagnosis> {
  const visit: LookupContext = { flags, invocation, user: NO_USER_CONFIG, settings: [], needs: [] };
  await attempt(visit, "user config", async () => {
    visit.user = await loadUserConfig(invocation.env);
  });
  await examineModels(visit);
  await attempt(visit, "git", async () => {
    visit.needs.push(await gitNeed(invocation));
    await attempt(visit, "repository", async () => {
      const { repository } = await openRepoContext(invocation);
      await examineProject(visit, repository);
      await examineMachine(visit, repository);
    });
  });
  return withKeysHidden(visit);
}

async function attempt(
  visit: LookupContext,
  name: string,
  look: () => Promise<void>,
): Promise<void> {
  await look().catch((error: unknown) => visit.needs.push(broken(name, error)));
}

async function examineModels(visit: LookupContext): Promise<void> {
  const { flags, user, invocation, settings, needs } = visit;
  const choice = modelChoice(flags, user, invocation.env);
  settings.push(...choice);
  const main = choice[0]?.value;
  if (typeof main !== "string") {
    const remedy = "Name one with --model, INQUEST_MODEL or your own config, or use the skill.";
    needs.push(missing("model", "None is named, so only the checks run.", remedy));
    return;
  }
  for (const model of unique(choice.map(({ value }) => String(value)))) {
    await attempt(visit, "model", async () => {
      if (model === main) settings.push(...modelSettings(main, flags, user, invocation.env));
      needs.push(await modelNeed(model, { ...flags, model: main }, user, invocation));
    });
  }
}

function examineProject(visit: LookupContext, repository: Repository): Promise<void> {
  return withWorkingFiles(repository, async (files) => {
    visit.needs.push(...(await grammarNeeds(await files.list())));
    await attempt(visit, "project config", async () => {
      const settings = await projectSettings(files, visit.flags);
      visit.settings.push(...settings);
      const { commands } = (await loadProjectConfig(files)).config;
      for (const key of ["check", "testFile"] as const) {
        for (const command of [commands[key]].flat()) {
          visit.needs.push(await commandNeed(`commands.${key}`, command, repository));
        }
      }
    });
  });
}

async function examineMachine(visit: LookupContext, repository: Repository): Promise<void> {
  const { env } = repository;
  const store = storeOf(repository);
  visit.settings.push(
    resolveSetting(
      "allowCommands",
      byFlag("--allow-commands", visit.flags.allowCommands),
      byUser(env, isTrusted(repository, visit.user) || undefined),
      byDefault(false),
    ),
    { ...resolveSetting("stateFolder", byVariable(env, "INQUEST_STATE_DIR")), value: store },
  );
  await attempt(visit, "state folder", async () => void visit.needs.push(stateNeed(store)));
}

/** A key can stand where it should not, as in an `exec:` command. */
function withKeysHidden({ settings, needs, user, invocation }: LookupContext): Diagnosis {
  const keyVariables = Object.values(user.endpoints).flatMap((each) => each.keyVariable ?? []);
  const hide = keyHider(invocation.env, keyVariables);
  return {
    settings: settings.map((setting) =>
      typeof setting.value === "string" ? { ...setting, value: hide(setting.value) } : setting,
    ),
    needs: needs.map((need) => ({ ...need, detail: hide(need.detail) })),
  };
}
