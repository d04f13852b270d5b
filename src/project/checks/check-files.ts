import { z } from "zod";
import type { Example, PatternCheck } from "../../core/project-check.js";
import type { FileSource } from "../../core/trees.js";
import { SettingError } from "../settings/error.js";
import { openSettingFiles } from "../settings/read.js";
import { parseSettings } from "../settings/yaml.js";
import { checkFileSchema, switchedOffSchema } from "./check-schema.js";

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

/** The checks of the given folders. Throws a `SettingError` for a file that cannot serve. */
export async function loadChecks(source: FileSource, folders: string[]): Promise<PatternCheck[]> {
  const { checks, errors } = await collectChecks(source, folders);
  if (errors[0]) throw errors[0];
  return checks;
}

/** A later folder's check replaces an earlier one's of the same id, or switches it off. */
export async function collectChecks(source: FileSource, folders: string[]): Promise<CheckFiles> {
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
