import { splitList } from "../settings/globs.js";

export interface SplitFile {
  /** Both parts keep their line numbers: the lines above them are blank. */
  frontMatter?: string;
  body: string;
}

const KEY_LINE = /^\s*["']?([A-Za-z][\w-]*)["']?\s*:(.*)$/;

/** Front matter opens a file with `---` and a key, and ends at `---` or `...`. */
export function splitFrontMatter(text: string): SplitFile {
  const lines = text.split("\n");
  const start = lines.findIndex((line) => line.trim() !== "");
  if (lines[start]?.trim() !== "---") return { body: text };
  const end = lines.findIndex((line, index) => index > start && /^(?:---|\.\.\.)\s*$/.test(line));
  const inside = lines.slice(start + 1, end);
  const first = inside.find((line) => !/^\s*(?:#|$)/.test(line));
  const isFrontMatter = first === undefined ? !inside.join("").trim() : /^\s*\{/.test(first);
  if (end === -1 || !(isFrontMatter || KEY_LINE.test(first ?? ""))) return { body: text };
  return {
    frontMatter: "\n".repeat(start + 1) + inside.join("\n"),
    body: "\n".repeat(end + 1) + lines.slice(end + 1).join("\n"),
  };
}

/** The keys of another tool's front matter, by their letters in lower case. */
export interface LooseKeys {
  text(key: string): string;
  list(key: string): string[];
}

/**
 * Reads another tool's front matter line by line and never fails. Those tools accept what YAML
 * does not, such as `globs: *.ts`, and their files are not ours to refuse.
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
