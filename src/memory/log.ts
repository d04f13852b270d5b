// Parses and writes the JSON Lines log. People edit and merge it, so each line is parsed on its own.
import { PROJECT_FOLDER } from "../config/fields.js";
import type { FileSource } from "../core/change.js";
import { LOG_FORMAT, type LogEntry, logEntrySchema } from "../core/memory.js";
import type { SettingProblem } from "../core/rules.js";

export const SHARED_LOG = `${PROJECT_FOLDER}/log.jsonl`;

interface LogLine {
  line: number;
  text: string;
}

export interface Log {
  entries: (LogLine & { entry: LogEntry })[];
  unreadable: (LogLine & { problem: string })[];
}

/** A blank line or a merge conflict marker. The entries on both sides of a conflict are used. */
const FILLER = /^(?:|={7}|[<>|]{7}(?: .*)?)$/;
const TRAILING_COMMA = /,\s*(?=\}$|$)/;
const ZONED_TIME = /^\d{4}-\d\d-\d\d[T ][\d:.]+(?:Z|[+-]\d\d:?\d\d)$/;

export function parseLog(content: string): Log {
  const log: Log = { entries: [], unreadable: [] };
  for (const [index, written] of content.split(/\r\n?|\n/).entries()) {
    const where = { line: index + 1, text: written.trim() };
    if (FILLER.test(where.text)) continue;
    const result = parseLine(where.text);
    if (typeof result === "string") log.unreadable.push({ ...where, problem: result });
    else log.entries.push({ ...where, entry: result });
  }
  return log;
}

export function entriesOf(log: Log): LogEntry[] {
  return log.entries.map(({ entry }) => entry);
}

/** The schema puts the fields in one order, so an entry is the same line on every machine. */
export function serializeLogEntry(entry: LogEntry): string {
  return JSON.stringify(logEntrySchema.parse(entry));
}

export function logErrors({ unreadable }: Log): SettingProblem[] {
  return unreadable.map(({ line, problem }) => ({
    file: SHARED_LOG,
    line,
    message: `This line is not used: ${problem}.`,
  }));
}

export async function lintSharedLog(files: FileSource): Promise<SettingProblem[]> {
  return logErrors(parseLog((await files.read([SHARED_LOG])).get(SHARED_LOG) ?? ""));
}

/** Returns the entry, or a description of what is wrong with the line. */
function parseLine(text: string): LogEntry | string {
  // Nearly every line is as Inquest wrote it, so the slow, lenient parser is only a fallback.
  const clean = logEntrySchema.safeParse(jsonOf(text)).data;
  return clean?.date.endsWith("Z") ? clean : parseLeniently(text);
}

function parseLeniently(text: string): LogEntry | string {
  const value = jsonOf(text.replace(TRAILING_COMMA, ""));
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    return "it is not one whole JSON object";
  }
  const format = "format" in value ? normalizeField("format", value.format) : undefined;
  if (typeof format === "number" && format > LOG_FORMAT) {
    return "a later version of Inquest wrote it";
  }
  const given = Object.entries(value).filter(([, field]) => field !== null);
  const fields = given.map(([name, field]) => [name, normalizeField(name, field)]);
  const { data, error } = logEntrySchema.safeParse(Object.fromEntries(fields));
  return data ?? `its field "${error.issues[0]?.path.join(".")}" is missing or wrong`;
}

function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * Normalizes a value that was typed by hand. Times are converted to UTC, in which days are counted.
 */
function normalizeField(name: string, value: unknown): unknown {
  if (typeof value !== "string" || name === "file") return value;
  const text = value.trim();
  if (name === "format" || name === "line") return Number(text);
  if (name === "event" || name === "category") return text.toLowerCase();
  if (name !== "date" || !ZONED_TIME.test(text)) return text;
  const time = new Date(text.replace(" ", "T"));
  return Number.isNaN(time.getTime()) ? text : time.toISOString();
}
