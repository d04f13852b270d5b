// What `learn` proposes, as the text that it would write.
import { posix } from "node:path";
import { stringify } from "yaml";
import type { IgnoreEntry, ProjectConfig } from "../../core/config.js";
import { globMatcher } from "../../core/glob.js";
import { silences } from "../../core/ignore.js";
import { compareText, groupBy, unique, uniqueBy } from "../../core/lists.js";
import type { LogEntry, Proposal } from "../../core/memory.js";
import { NO_SLUG, slugKey } from "../../core/slugs.js";
import { paragraphs, lowerCaseWords } from "../../core/text.js";
import { PROJECT_FOLDER } from "../settings/folder.js";
import { dismissalsIn, type Dossier } from "./dossiers.js";
import type { Pattern } from "./patterns.js";

const DISMISSALS_FOR_AN_ENTRY = 2;
const MOST_EXAMPLES = 3;
const LONGEST_FILE_NAME = 80;

/** `paths` are the repository's files, so that the rule gets no glob that matches nothing. */
export function ruleProposal(
  pattern: Pattern,
  paths: readonly string[],
): Proposal & { kind: "rule" } {
  const found = pattern.dossiers.map(({ firstFound }) => firstFound);
  const examples = uniqueBy(found, ({ summary }) => summary).slice(0, MOST_EXAMPLES);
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

/** A do-not-flag entry for each check, rule or slug that people have dismissed twice. */
export function ignoreProposals(
  dossiers: readonly Dossier[],
  config: ProjectConfig,
  mayBeSilenced: (dismissal: LogEntry) => boolean,
): Proposal[] {
  const dismissals = dossiers
    .flatMap(dismissalsIn)
    .filter((dismissal) => mayBeSilenced(dismissal) && subjectOf(dismissal).slug !== NO_SLUG)
    .filter((dismissal) => !config.ignore.some((entry) => silences(entry, dismissal)));
  const groups = groupBy(dismissals, ({ check, rule, slug }) => check ?? rule ?? slugKey(slug));
  return [...groups.values()].flatMap((group): Proposal[] => {
    const latest = group.toSorted((a, b) => compareText(a.date, b.date)).at(-1);
    if (!latest || group.length < DISMISSALS_FOR_AN_ENTRY) return [];
    const entry = {
      ...subjectOf(latest),
      paths: reachOf(group.map(({ file }) => file)),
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

/** A slug comes from a model or a shared file, so it is never a path as it stands. */
export function fileNameOf(slug: string): string {
  return lowerCaseWords(slug).join("-").slice(0, LONGEST_FILE_NAME) || "pattern";
}

function exampleLine({ summary, quote, fix }: LogEntry): string {
  const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim().replace(/\.$/, "");
  const code = quote && !quote.includes("`") ? `, as in \`${oneLine(quote)}\`` : "";
  return `- ${oneLine(summary)}${code}.${fix ? ` The fix: ${oneLine(fix)}.` : ""}`;
}

function kindGlob(file: string): string {
  const extension = posix.extname(file);
  return extension ? `**/*${literal(extension)}` : `**/${literal(posix.basename(file))}`;
}

function subjectOf({ check, rule, slug }: LogEntry): Pick<IgnoreEntry, "check" | "rule" | "slug"> {
  if (check) return { check };
  return rule ? { rule } : { slug };
}

/** No wider than the dismissals warrant: a folder where two of its files have one, else the file. */
function reachOf(files: string[]): string[] {
  const byFolder = groupBy(unique(files).sort(compareText), (file) => posix.dirname(file));
  return [...byFolder].flatMap(([folder, inside]) =>
    inside.length > 1 && folder !== "." ? [`${literal(folder)}/*`] : inside.map(literal),
  );
}

function literal(path: string): string {
  return path.replace(/[*?[\]{}()!,]/g, "\\$&");
}
