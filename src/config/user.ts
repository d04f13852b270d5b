// The schema and loader of the user's own `config.yml`. Editors show its descriptions to the user.
import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { z } from "zod";
import type { UserConfig } from "../core/config.js";
import { EFFORTS } from "../core/effort.js";
import { ANGLES, ROLES } from "../core/vocabulary.js";
import { nearest } from "../support/text.js";
import { keyedBy, listOf, mapOf, oneOf, text, tidied, wholeNumber } from "./fields.js";
import { readUserFile } from "./read.js";
import { parseSettings } from "./yaml.js";
import type { Environment } from "../support/program-path.js";

const PROJECT_KEY = /^(?:extends|level|failOn|commands|specs|language|ignore|thresholds|checks)$/;
const SECRET_KEY = /^(?:api.?)?(?:key|token|secret)$/i;

function adviceOn(key: string): string | undefined {
  if (PROJECT_KEY.test(key)) return "That is a project's setting: put it in .inquest/config.yml.";
  if (!SECRET_KEY.test(key)) return undefined;
  return "Keys are read from the environment only. An endpoint's keyVariable names the variable.";
}

const url = z.url({
  protocol: /^https?$/,
  error: "Write a whole URL, such as http://localhost:8080/v1.",
});
const variableName = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, "Write the name of an environment variable, not the key itself.");

const headerName = z.string().regex(/^[\w-]+$/);
/** A bare name is a variable's, as it is in `keyVariable`. */
const headerValue = tidied(
  (written) => written.replace(/^[A-Z_][A-Z\d_]*$/, "$$$&"),
  z
    .string()
    .regex(
      /^[ -~]*\$\{?[A-Za-z_][ -~]*$/,
      "Take the value from a variable, as in Bearer $GATEWAY_TOKEN.",
    ),
);
const effort = oneOf(EFFORTS);

const endpoint = mapOf(
  {
    baseUrl: tidied((written) => written, url).optional(),
    contextWindow: wholeNumber(1).optional().describe("In tokens"),
    keyVariable: tidied((written) => written.replace(/^\$/, ""), variableName)
      .optional()
      .describe("The variable that holds the key, where it is not the provider's usual one"),
    headers: z
      .record(headerName, headerValue, {
        error: ({ code }) =>
          code === "invalid_key"
            ? "Write a header's name with letters, digits and hyphens."
            : undefined,
      })
      .optional()
      .describe("Extra request headers, with values from variables: Bearer $GATEWAY_TOKEN"),
  },
  adviceOn,
);

/**
 * A project may give a dimension any name, so only a likely misspelling of a built-in name is
 * rejected.
 */
const modelsByName = z.record(z.string(), text).superRefine((models, context) => {
  for (const name of Object.keys(models)) {
    const meant = nearest(name, [...ROLES, ...ANGLES]) ?? name;
    if (meant === name) continue;
    const message = `Did you mean "${meant}"?`;
    context.addIssue({ code: "custom", path: [name], message, params: { unknownKey: true } });
  }
});

export const userFileSchema = mapOf(
  {
    model: text.optional().describe("Used when neither --model nor INQUEST_MODEL names one"),
    models: modelsByName
      .optional()
      .describe("A model for a role, an angle or a finder, by its name"),
    effort: effort.optional().describe("How hard models think. By default it follows the level"),
    efforts: keyedBy(ROLES, effort).optional().describe("The effort for a role"),
    fallback: text.optional().describe("Answers a task that its own model could not"),
    endpoints: z
      .record(z.string(), endpoint)
      .optional()
      .describe("How to reach a model (ollama:qwen3) or all of a provider's (ollama)"),
    trusted: listOf(text).optional().describe("The repositories whose commands may run"),
    rules: listOf(text).optional().describe("Personal rule files, applied to every review"),
    sandbox: mapOf({
      read: listOf(text).optional().describe("More files and folders that a test may read"),
      env: listOf(variableName).optional().describe("More variables that a test is given, by name"),
    })
      .optional()
      .describe("What the sandbox allows beyond its defaults"),
  },
  adviceOn,
);

export function userConfigPath(env: Environment): string {
  // A relative XDG_CONFIG_HOME would point into the repository under review.
  const named = env.XDG_CONFIG_HOME;
  const folder = named && isAbsolute(named) ? named : join(homeOf(env), ".config");
  return join(folder, "inquest", "config.yml");
}

/**
 * A missing file gives an empty config. Paths in the file may start with `~`, or be relative to its
 * folder.
 */
export async function loadUserConfig(env: Environment): Promise<UserConfig> {
  const path = userConfigPath(env);
  const { value } = parseSettings(path, (await readUserFile(path)) ?? "", userFileSchema);
  const absolute = (written: string): string =>
    resolve(
      dirname(path),
      written.replace(/^~(?=$|[\\/])/, () => homeOf(env)),
    );
  return {
    ...value,
    models: value.models ?? {},
    endpoints: value.endpoints ?? {},
    trusted: (value.trusted ?? []).map(absolute),
    rules: (value.rules ?? []).map(absolute),
    sandbox: { read: (value.sandbox?.read ?? []).map(absolute), env: value.sandbox?.env ?? [] },
  };
}

export function homeOf(env: Environment): string {
  return [env.HOME, env.USERPROFILE].find((home) => home && isAbsolute(home)) ?? homedir();
}
