// Builds the rules and ignore entries that `inquest learn` proposes, and adds items to the config.
import { posix } from "node:path";
import { type Document, isSeq, parseDocument, stringify } from "yaml";
import { PROJECT_FOLDER } from "../../config/fields.js";
import { projectFileSchema } from "../../config/project-schema.js";
import { parseSettings } from "../../config/yaml.js";
import { type IgnoreEntry, type ProjectConfig, matchesIgnoreEntry } from "../../core/config.js";
import type { LogEntry, Proposal } from "../../core/memory.js";
import { NO_SLUG, slugKey } from "../../core/slugs.js";
import { globMatcher } from "../../support/glob.js";
import { compareText, groupBy, unique, uniqueBy } from "../../support/lists.js";
import { lowerCaseWords, paragraphs } from "../../support/text.js";
import { dismissalsIn, type FindingHistory } from "../history.js";
import type { RecurringFinding } from "./patterns.js";

const MIN_DISMISSALS_TO_IGNORE = 2;
const MAX_EXAMPLES = 3;
const MAX_FILE_NAME_LENGTH = 80;

/** `paths` lists the repository's files, so that globs which match nothing can be left out. */
export function ruleProposal(
  pattern: RecurringFinding,
  paths: readonly string[],
): Proposal & { kind: "rule" } {
  const found = pattern.histories.map(({ firstFound }) => firstFound);
  const examples = uniqueBy(found, ({ summary }) => summary).slice(0, MAX_EXAMPLES);
  const kinds = unique(found.map(({ file }) => kindGlob(file)));
  const globs = kinds.filter((glob) => paths.some(globMatcher([glob])));
  const text = paragraphs(
    globs.length > 0 && `---\n${stringify({ paths: globs })}---`,
    `Changed code must not repeat the fault \`${pattern.slug}\`. Reviews have confirmed it in these forms:`,
    examples.map(exampleLine).join("\n"),
  );
  return {
    kind: "rule",
    slug: pattern.slug,
    places: found.map(({ file, line, date, summary }) => ({ file, line, date, text: summary })),
    rule: { path: `${PROJECT_FOLDER}/rules/${fileNameOf(pattern.slug)}.md`, text: `${text}\n` },
  };
}

/** Proposes an ignore entry for each check, rule or slug that has been dismissed at least twice. */
export function ignoreProposals(
  histories: readonly FindingHistory[],
  config: ProjectConfig,
  mayBeSilenced: (dismissal: LogEntry) => boolean,
): Proposal[] {
  const dismissals = histories
    .flatMap(dismissalsIn)
    .filter((dismissal) => mayBeSilenced(dismissal) && ignoreTargetOf(dismissal).slug !== NO_SLUG)
    .filter((dismissal) => !config.ignore.some((entry) => matchesIgnoreEntry(entry, dismissal)));
  const groups = groupBy(dismissals, ({ check, rule, slug }) => check ?? rule ?? slugKey(slug));
  return [...groups.values()].flatMap((group): Proposal[] => {
    const latest = group.toSorted((a, b) => compareText(a.date, b.date)).at(-1);
    if (!latest || group.length < MIN_DISMISSALS_TO_IGNORE) return [];
    const entry = {
      ...ignoreTargetOf(latest),
      paths: narrowestGlobs(group.map(({ file }) => file)),
      reason: unique(group.flatMap(({ reason }) => reason ?? [])).join("; ") || "Dismissed twice",
      since: latest.date.slice(0, 10),
    };
    const places = group.map(({ file, line, date, reason = "" }) => ({
      file,
      line,
      date,
      text: reason,
    }));
    return [{ kind: "ignore", slug: latest.slug, places, entry }];
  });
}

/**
 * A slug comes from a model or a shared file, so it must be sanitized before it is used in a path.
 */
export function fileNameOf(slug: string): string {
  return lowerCaseWords(slug).join("-").slice(0, MAX_FILE_NAME_LENGTH) || "pattern";
}

function exampleLine({ summary, quote, fix }: LogEntry): string {
  const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim().replace(/\.$/, "");
  const code = quote && !quote.includes("`") ? `, as in \`${oneLine(quote)}\`` : "";
  return `- ${oneLine(summary)}${code}.${fix ? ` The fix: ${oneLine(fix)}.` : ""}`;
}

function kindGlob(file: string): string {
  const extension = posix.extname(file);
  return extension ? `**/*${escapeGlob(extension)}` : `**/${escapeGlob(posix.basename(file))}`;
}

function ignoreTargetOf({
  check,
  rule,
  slug,
}: LogEntry): Pick<IgnoreEntry, "check" | "rule" | "slug"> {
  if (check) return { check };
  return rule ? { rule } : { slug };
}

/**
 * The narrowest globs for the dismissals: a folder if two of its files have one, and else the file.
 */
function narrowestGlobs(files: string[]): string[] {
  const byFolder = groupBy(unique(files).sort(compareText), (file) => posix.dirname(file));
  return [...byFolder].flatMap(([folder, inside]) =>
    inside.length > 1 && folder !== "." ? [`${escapeGlob(folder)}/*`] : inside.map(escapeGlob),
  );
}

function escapeGlob(path: string): string {
  return path.replace(/[*?[\]{}()!,]/g, "\\$&");
}

/** Adds items to the config's lists, and keeps its comments and line endings. */
export function withListItems(
  file: string,
  text: string,
  additions: { ignore: object[]; slugs: string[] },
): string {
  const document: Document = parseDocument(text);
  for (const [key, items] of Object.entries(additions)) {
    if (items.length > 0) append(document, key, items);
  }
  const edited = document.toString({ lineWidth: 0, flowCollectionPadding: text.includes("{ ") });
  // This throws if the edit has made the config invalid, so that nothing is written.
  parseSettings(file, edited, projectFileSchema);
  return text.includes("\r\n") ? edited.replace(/\r?\n/g, "\r\n") : edited;
}

/** The config may have a single value where a list is expected. */
function append(document: Document, key: string, items: unknown[]): void {
  const present = document.get(key);
  if (isSeq(present)) for (const item of items) present.add(document.createNode(item));
  else document.set(key, document.createNode([present ?? [], items].flat()));
}
