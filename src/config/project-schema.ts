// The schema of `.inquest/config.yml`. Editors show its descriptions to the user.
import { z } from "zod";
import { ANGLES, CATEGORIES, FAIL_ON, LEVELS, SEVERITIES } from "../core/vocabulary.js";
import {
  date,
  globs,
  keyedBy,
  listOf,
  mapOf,
  oneOf,
  resolveFrom,
  text,
  tidied,
  wholeNumber,
  commaListOf,
} from "./fields.js";
import { normaliseRuleId } from "../core/rules.js";

const BUILT_IN_CHECK = /^(?:inj|sec|ref|del|test|git|dep)-\d+$/i;
/** Keys that choose where code is sent or what may run, which a repository never decides. */
const USER_KEY = /model|fallback|endpoint|provider|url$|key|token$|window$|^trust|^allow.?command/i;

function adviceOnUserKey(key: string): string | undefined {
  if (!USER_KEY.test(key)) return undefined;
  return (
    "Models, endpoints, keys and trust never come from a repository. Use a flag such as --model, " +
    "or your own config, $XDG_CONFIG_HOME/inquest/config.yml (by default under ~/.config)."
  );
}

const checkId = tidied((id) => (BUILT_IN_CHECK.test(id) ? id.toUpperCase() : id), text);
const slug = tidied((written) => written.toLowerCase(), text);

const ignoreEntry = mapOf({
  check: checkId.optional().describe("The id of a check, such as SEC-01"),
  rule: tidied(normaliseRuleId, text).optional().describe("The id of a project rule"),
  slug: slug.optional().describe("A pattern of finding, such as off-by-one"),
  category: oneOf(CATEGORIES).optional(),
  paths: globs.optional(),
  reason: text,
  since: date.optional().describe("The day it was decided"),
}).refine(
  (entry) => entry.check ?? entry.rule ?? entry.slug ?? entry.category ?? entry.paths?.length,
  "Say what it silences, with check, rule, slug, category or paths.",
);

const dimension = mapOf({
  name: text,
  owns: text.describe("What this finder looks for"),
  leaves: text.optional().describe("What it leaves to the others"),
});

const checkCommand = mapOf({
  name: text,
  run: text.describe("A shell command, which runs only with --allow-commands or when trusted"),
  format: oneOf(["sarif", "rdjson", "status"]).describe("What it prints"),
  timeoutSeconds: wholeNumber(1).optional(),
});

const checks = mapOf({
  commands: listOf(checkCommand).optional(),
  routes: z.record(z.string(), oneOf(ANGLES)).optional().describe("The angle for each id prefix"),
  scan: oneOf(["repository", "change"]).optional(),
  baselines: z
    .record(z.string(), mapOf({ count: wholeNumber(0), date }))
    .optional()
    .describe("The accepted number of hits of each check, and the day it was counted"),
});

const thresholds = mapOf({
  severity: keyedBy(CATEGORIES, oneOf(SEVERITIES))
    .optional()
    .describe("The lowest severity worth reporting, by category"),
  fileLines: wholeNumber(1).optional(),
  functionLines: wholeNumber(1).optional(),
});

const CHECK_FORMS = "Write a command, or a list of commands.";

const commandSet = {
  check: z
    .union([text, z.array(text).min(1, CHECK_FORMS)], { error: CHECK_FORMS })
    .optional()
    .describe("The project's checks, which are run and compared one by one around a fix"),
  testFile: text.optional().describe("Runs one test file, which {file} stands for"),
};

const folderInRepository = tidied(
  (written) => resolveFrom("", written).replace(/^\.$/, ""),
  z.string().regex(/^(?!\.\.(?:\/|$))/, "Name a folder inside the repository."),
);

const packageCommands = mapOf({
  paths: globs
    .refine((written) => written.length > 0, "Write at least one glob, such as services/api/**.")
    .describe("The files that these commands are for"),
  directory: folderInRepository.optional().describe("Where they run; {file} is relative to it"),
  ...commandSet,
}).refine((entry) => entry.check ?? entry.testFile, "Give it a check or a testFile.");

const commands = mapOf({
  ...commandSet,
  packages: listOf(packageCommands)
    .optional()
    .describe("Commands for parts of the repository. The first testFile that fits a file is used"),
});

const NAME_A_LANGUAGE = "Name the language that people read, such as German or pt-BR.";
/** It becomes part of the models' instructions, so it must be a name and no more. */
const LANGUAGE_NAME = /^[\p{L}\p{M}\d ()（）,_-]{2,40}$/u;
const PROGRAMMING_LANGUAGE = /^(?:(?:type|java)script|[jt]s|python|java|go|rust|ruby|php|kotlin)$/i;

const language = text.refine(
  (name) => LANGUAGE_NAME.test(name) && !PROGRAMMING_LANGUAGE.test(name),
  NAME_A_LANGUAGE,
);

export const projectFileSchema = mapOf(
  {
    extends: commaListOf(text).optional().describe("Rule packs: folders laid out like .inquest"),
    level: oneOf(["auto", ...LEVELS]).optional(),
    failOn: oneOf(FAIL_ON).optional().describe("The lowest severity that blocks"),
    commands: commands.optional(),
    specs: text.optional().describe("Where a branch's spec is: a path or glob with {branch}"),
    language: language.optional().describe("The human language in which models write"),
    ignore: listOf(ignoreEntry).optional().describe("The do-not-flag list"),
    dimensions: listOf(dimension).optional().describe("The finders of an audit"),
    stackNotes: listOf(mapOf({ paths: globs, text }))
      .optional()
      .describe("What finders are told when a change touches these paths"),
    thresholds: thresholds.optional(),
    debtWeights: keyedBy(["critical", "high", "medium", "low"], wholeNumber(0)).optional(),
    slugs: commaListOf(slug).optional().describe("The project's names for patterns of findings"),
    checks: checks.optional().describe("The project's own checks"),
  },
  adviceOnUserKey,
);
export type ProjectFile = z.output<typeof projectFileSchema>;
