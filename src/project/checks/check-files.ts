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
  const byId = new Map<string, PatternCheck | undefined>();
  const errors: SettingError[] = [];
  for (const folder of folders) {
    const definedIn = new Map<string, string>();
    for (const path of [...files.paths].filter((each) => isCheckFile(folder, each))) {
      try {
        const { id, line, check } = parseCheck(path, await files.read(path));
        const first = definedIn.get(id);
        if (first) {
          const fault = { file: path, line, message: `duplicate id ${id}, first used in ${first}` };
          throw new SettingError(fault, "Give each check an id of its own.");
        }
        definedIn.set(id, path);
        byId.set(id, check);
      } catch (error) {
        if (!(error instanceof SettingError)) throw error;
        errors.push(error);
      }
    }
  }
  return { checks: [...byId.values()].filter((check) => check !== undefined), errors };
}

function isCheckFile(folder: string, path: string): boolean {
  return path.startsWith(`${folder}/`) && CHECK_FILE.test(path.slice(folder.length + 1));
}

/** `check` is absent where the file switches it off. */
export function parseCheck(
  source: string,
  text: string,
): { id: string; line: number; check?: PatternCheck } {
  const header = parseSettings(source, text, z.unknown());
  const line = header.lineOf("id");
  const off = switchedOffSchema.safeParse(header.value);
  if (off.success) return { id: off.data.id, line };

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
  return { id, line, check };
}
