// Loads and lints the files in `checks/`, each of which is an ast-grep rule with examples.
import { z } from "zod";
import {
  globs,
  listOf,
  mapOf,
  oneOf,
  PROJECT_FOLDER,
  text,
  commaListOf,
} from "../../config/fields.js";
import { loadProjectConfig } from "../../config/project.js";
import { openSettingFiles } from "../../config/read.js";
import { parseSettings, SettingError } from "../../config/yaml.js";
import type { FileSource } from "../../core/change.js";
import type { SettingProblem } from "../../core/rules.js";
import { globMatcher } from "../../support/glob.js";
import type { Example, PatternCheck } from "./project-check.js";

const CHECK_FILE = /^checks\/.+\.ya?ml$/i;
const WEIGHTS = {
  error: "high",
  warning: "lead",
  info: "info",
  hint: "info",
  critical: "critical",
  high: "high",
  medium: "medium",
  low: "low",
} as const;

/** The severities of ast-grep, followed by those of a finding. */
const SEVERITY_WORDS = [
  "error",
  "warning",
  "info",
  "hint",
  "critical",
  "high",
  "medium",
  "low",
] as const;

/** The contents are left for ast-grep to validate. */
const forAstGrep = z.record(z.string(), z.unknown());
const unused = z.unknown().optional();
const snippets = listOf(text).refine((list) => list.length > 0, "Give at least one example.");

const EXAMPLES =
  'Under "examples", list code that must match as "invalid", and code that must not as "valid".';

/** A file needs only these two fields to switch off a check from a shared pack. */
const switchedOffSchema = z.object({ id: text, severity: oneOf(["off"]) });

const checkFileSchema = mapOf({
  id: text,
  language: commaListOf(text).refine((list) => list.length > 0, "Name a language."),
  message: text,
  note: text.optional(),
  severity: oneOf(SEVERITY_WORDS).optional(),
  files: globs.optional(),
  ignores: globs.optional(),
  rule: forAstGrep,
  constraints: forAstGrep.optional(),
  utils: forAstGrep.optional(),
  transform: forAstGrep.optional(),
  examples: z
    .unknown()
    .refine((given): boolean => given !== undefined, EXAMPLES)
    .pipe(mapOf({ invalid: snippets, valid: snippets }, () => EXAMPLES)),
  // A rule that is copied from an ast-grep project may have these.
  fix: unused,
  rewriters: unused,
  labels: unused,
  metadata: unused,
  url: unused,
});

interface Definition {
  id: string;
  file: string;
  line: number;
  /** Absent where the file switches the check off. */
  check?: PatternCheck;
}

interface CheckFiles {
  checks: PatternCheck[];
  errors: SettingError[];
}

/** Loads the checks in these folders. Throws a `SettingError` for the first invalid file. */
export async function loadChecks(source: FileSource, folders: string[]): Promise<PatternCheck[]> {
  const { checks, errors } = await collectChecks(source, folders);
  if (errors[0]) throw errors[0];
  return checks;
}

/** A later folder's check replaces an earlier one's of the same id, or switches it off. */
async function collectChecks(source: FileSource, folders: string[]): Promise<CheckFiles> {
  const files = await openSettingFiles(source, (path) =>
    folders.some((folder) => isCheckFile(folder, path)),
  );
  const byId = new Map<string, Definition>();
  const errors: SettingError[] = [];

  async function add(folder: string, file: string): Promise<void> {
    const definition = parseCheck(file, await files.read(file));
    const { id, line } = definition;
    const first = byId.get(id)?.file;
    if (first !== undefined && isCheckFile(folder, first)) {
      const message = `duplicate id ${id}, first used in ${first}`;
      throw new SettingError({ file, line, message }, "Give each check an id of its own.");
    }
    byId.set(id, definition);
  }

  for (const folder of folders) {
    for (const file of [...files.paths].filter((path) => isCheckFile(folder, path))) {
      await add(folder, file).catch((error: unknown) => {
        if (!(error instanceof SettingError)) throw error;
        errors.push(error);
      });
    }
  }
  return { checks: [...byId.values()].flatMap(({ check }) => check ?? []), errors };
}

function isCheckFile(folder: string, path: string): boolean {
  return path.startsWith(`${folder}/`) && CHECK_FILE.test(path.slice(folder.length + 1));
}

export function parseCheck(source: string, text: string): Definition {
  const header = parseSettings(source, text, z.unknown());
  const line = header.lineOf("id");
  const off = switchedOffSchema.safeParse(header.value);
  if (off.success) return { id: off.data.id, file: source, line };

  const parsed = parseSettings(source, text, checkFileSchema);
  const { id, severity = "warning", files = ["**"], ignores = [], ...written } = parsed.value;
  const examples = (kind: "valid" | "invalid"): Example[] =>
    written.examples[kind].map((code, index) => ({
      code,
      line: parsed.lineOf("examples", kind, index),
    }));
  const { rule, constraints, utils, transform } = written;
  const check: PatternCheck = {
    id,
    source,
    line: parsed.lineOf("rule"),
    languages: written.language,
    paths: [...files, ...ignores.map((glob) => `!${glob}`)],
    message: written.message,
    note: written.note,
    weight: WEIGHTS[severity],
    matcher: { rule, constraints, utils, transform },
    examples: { valid: examples("valid"), invalid: examples("invalid") },
  };
  return { id, file: source, line, check };
}

/** Returns the problems of every check file. `validate` runs a check on its examples. */
export async function lintCheckFiles(
  source: FileSource,
  validate: (check: PatternCheck) => Promise<SettingProblem[]>,
): Promise<SettingProblem[]> {
  const { checks, errors } = await collectChecks(source, await foldersOf(source));
  const paths = await source.list();
  const unmatched = checks
    // A shared pack is written for many repositories, so its checks may match no file here.
    .filter((check) => check.source.startsWith(`${PROJECT_FOLDER}/`))
    .filter((check) => !paths.some(globMatcher(check.paths)));
  return [
    ...errors.map(({ problem }) => problem),
    ...(await Promise.all(checks.map(validate))).flat(),
    ...unmatched.map(({ id, source: file }) => ({
      file,
      line: 1,
      message: `dead glob: "files" and "ignores" leave check ${id} no file to read.`,
    })),
  ];
}

/** Falls back to the default folder if the config is invalid, which the config linter reports. */
async function foldersOf(source: FileSource): Promise<string[]> {
  try {
    return (await loadProjectConfig(source)).folders;
  } catch (error) {
    if (error instanceof SettingError) return [PROJECT_FOLDER];
    throw error;
  }
}
