// Reads the front matter of rule files: strictly for our own formats, leniently for other tools'.
import type { z } from "zod";
import { splitList } from "../config/fields.js";
import { type ParsedYaml, parseSettings, SettingError } from "../config/yaml.js";

interface SplitFile {
  /** Both parts are padded with blank lines, so that their line numbers match the file's. */
  frontMatter?: string;
  body: string;
  /** The line where front matter opens and never closes. */
  unclosedAt?: number;
}

const BLANK_OR_COMMENT = /^\s*(?:#|$)/;
const CLOSING_LINE = /^(?:---|\.\.\.)\s*$/;
const KEY_LINE = /^\s*["']?([A-Za-z][\w-]*)["']?\s*:(.*)$/;

/** Front matter opens a file with `---` and a key, and ends at `---` or `...`. */
export function splitFrontMatter(text: string): SplitFile {
  const lines = text.split("\n");
  const start = lines.findIndex((line) => line.trim() !== "");
  const first = lines.find((line, index) => index > start && !BLANK_OR_COMMENT.test(line)) ?? "";
  const opens = KEY_LINE.test(first) || first.startsWith("{") || CLOSING_LINE.test(first);
  if (lines[start]?.trim() !== "---" || !opens) return { body: text };
  const end = lines.findIndex((line, index) => index > start && CLOSING_LINE.test(line));
  if (end === -1) return { body: text, unclosedAt: start + 1 };
  return {
    frontMatter: "\n".repeat(start + 1) + lines.slice(start + 1, end).join("\n"),
    body: ["\n".repeat(end), ...lines.slice(end + 1)].join("\n"),
  };
}

/**
 * Parses the front matter of a checklist or critical path. These formats are ours, so invalid front
 * matter is an error.
 */
export function parseRuleFile<T>(
  file: string,
  text: string,
  schema: z.ZodType<T>,
): { settings: ParsedYaml<T>; body: string } {
  const { frontMatter = "", body, unclosedAt: line } = splitFrontMatter(text);
  if (line !== undefined) {
    const message = "the front matter that starts here never ends";
    throw new SettingError({ file, line, message }, "Close it with a line of ---.");
  }
  return { settings: parseSettings(file, frontMatter, schema), body };
}

/**
 * The values of another tool's front matter. Keys are given in lower case, without hyphens or
 * underscores.
 */
export interface LooseKeys {
  text(key: string): string;
  list(key: string): string[];
}

/**
 * Reads another tool's front matter line by line, and never fails. Those tools accept invalid YAML
 * such as `globs: *.ts`, so a file that works for them must work here too.
 */
export function looseKeys(frontMatter: string): LooseKeys {
  const values = new Map<string, string[]>();
  let current: string[] = [];
  let keyIndent: number | undefined;
  for (const written of frontMatter.split("\n")) {
    const line = written.replace(/(?:^|\s)#(?:\s.*|$)/, "");
    const [, key, value = ""] = KEY_LINE.exec(line) ?? [];
    const indent = line.search(/\S/);
    if (key === undefined || indent > (keyIndent ??= indent)) {
      if (!line.trimStart().startsWith("#")) current.push(line.trim().replace(/^-(?:\s+|$)/, ""));
      continue;
    }
    current = /^[|>][+-]?$/.test(value.trim()) ? [] : [value.trim()];
    values.set(key.toLowerCase().replace(/[_-]/g, ""), current);
  }
  const joined = (key: string, separator: string): string =>
    (values.get(key) ?? [])
      .join(separator)
      .trim()
      .replace(/^(?:null|~)$/, "");
  return {
    text: (key) => joined(key, " ").replace(/^(["'])(.*)\1$/, "$2"),
    list: (key) => splitList(joined(key, "\n").replace(/^\[([^]*)\]$/, "$1")),
  };
}
