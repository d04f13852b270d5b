// `inquest doctor`: collects the settings in effect and checks what a review requires.
import { loadProjectConfig } from "../../config/project.js";
import { loadUserConfig } from "../../config/user.js";
import type { UserConfig } from "../../core/config.js";
import { credentialVariables } from "../../core/environment.js";
import type { Invocation } from "../../core/options.js";
import type { Repository } from "../../git/repository.js";
import { createKeyHider } from "../../models/models.js";
import { isTrusted } from "../../run/snapshot/project-checks.js";
import { withWorkingFiles } from "../../run/trees/working-files.js";
import { openRepoContext, type RunOptions } from "../../store/runs.js";
import { storeOf } from "../../store/store.js";
import { unique } from "../../support/lists.js";
import {
  broken,
  commandRequirements,
  gitRequirement,
  grammarRequirements,
  missing,
  modelRequirement,
  type Requirement,
  sandboxRequirement,
  stateFolderRequirement,
} from "./requirements.js";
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

interface DoctorOptions extends RunOptions {
  /** Also tries the project's commands in the sandbox. */
  run?: boolean;
}

interface DoctorContext extends Diagnosis {
  flags: DoctorOptions;
  invocation: Invocation;
  user: UserConfig;
}

const NO_USER_CONFIG: UserConfig = {
  models: {},
  endpoints: {},
  trusted: [],
  rules: [],
  sandbox: { read: [], env: [] },
};

/** Reports what a review with these flags would use and lack. It continues after each error. */
export async function diagnose(invocation: Invocation, flags: DoctorOptions): Promise<Diagnosis> {
  const context: DoctorContext = {
    flags,
    invocation,
    user: NO_USER_CONFIG,
    settings: [],
    needs: [],
  };
  await attempt(context, "user config", async () => {
    context.user = await loadUserConfig(invocation.env);
  });
  await checkModels(context);
  await attempt(context, "git", async () => {
    context.needs.push(await gitRequirement(invocation));
    await attempt(context, "repository", async () => {
      const { repository } = await openRepoContext(invocation);
      await checkProject(context, repository);
      await checkMachine(context, repository);
    });
  });
  return withKeysHidden(context);
}

async function attempt(
  context: DoctorContext,
  name: string,
  check: () => Promise<void>,
): Promise<void> {
  await check().catch((error: unknown) => context.needs.push(broken(name, error)));
}

async function checkModels(context: DoctorContext): Promise<void> {
  const { flags, user, invocation, settings, needs } = context;
  const choice = modelChoice(flags, user, invocation.env);
  settings.push(...choice);
  const main = choice[0]?.value;
  if (typeof main !== "string") {
    const remedy = "Name one with --model, INQUEST_MODEL or your own config, or use the skill.";
    needs.push(missing("model", "None is named, so only the checks run.", remedy));
    return;
  }
  for (const model of unique(choice.map(({ value }) => String(value)))) {
    await attempt(context, "model", async () => {
      if (model === main) settings.push(...modelSettings(main, flags, user, invocation.env));
      needs.push(await modelRequirement(model, { ...flags, model: main }, user, invocation));
    });
  }
}

function checkProject(context: DoctorContext, repository: Repository): Promise<void> {
  return withWorkingFiles(repository, async (files, objects) => {
    context.needs.push(...grammarRequirements(await files.list()));
    await attempt(context, "project config", async () => {
      const settings = await projectSettings(files, context.flags);
      context.settings.push(...settings);
      const { commands } = (await loadProjectConfig(files)).config;
      context.needs.push(...commandRequirements(commands, repository));
      const { flags, user } = context;
      const sandbox = await sandboxRequirement(repository, flags);
      context.needs.push(sandbox);
      if (!flags.run || sandbox.status !== "ok") return;
      const { tryCommands } = await import("./trial-run.js");
      const isolated = flags.sandbox !== false;
      context.needs.push(...(await tryCommands(objects, { commands, user, isolated })));
    });
  });
}

async function checkMachine(context: DoctorContext, repository: Repository): Promise<void> {
  const { env } = repository;
  const store = storeOf(repository);
  context.settings.push(
    resolveSetting(
      "allowCommands",
      byFlag("--allow-commands", context.flags.allowCommands),
      byUser(env, isTrusted(repository, context.user) || undefined),
      byDefault(false),
    ),
    resolveSetting("sandbox", byFlag("--no-sandbox", context.flags.sandbox), byDefault(true)),
    ...Object.entries(context.user.sandbox)
      .filter(([, values]) => values.length > 0)
      .map(([key, values]) => resolveSetting(`sandbox.${key}`, byUser(env, values.join(", ")))),
    { ...resolveSetting("stateFolder", byVariable(env, "INQUEST_STATE_DIR")), value: store },
  );
  await attempt(
    context,
    "state folder",
    async () => void context.needs.push(stateFolderRequirement(store)),
  );
}

/** Hides API keys, which can appear in unexpected places such as an `exec:` command. */
function withKeysHidden({ settings, needs, user, invocation }: DoctorContext): Diagnosis {
  const keyVariables = Object.values(user.endpoints).flatMap(credentialVariables);
  const hide = createKeyHider(invocation.env, keyVariables);
  return {
    settings: settings.map((setting) =>
      typeof setting.value === "string" ? { ...setting, value: hide(setting.value) } : setting,
    ),
    needs: needs.map((need) => ({ ...need, detail: need.detail.split("\n").map(hide).join("\n") })),
  };
}
