// Renders the result of `inquest learn` as text.
import { stringify } from "yaml";
import type { Lessons, NewFile, Proposal } from "../../core/memory.js";
import { disarmCommands, revealOnOneLine } from "../../formats/escape.js";
import { count, paragraphs } from "../../support/text.js";

const MAX_PLACES = 5;

/** Shows each proposal with the exact text that `--write` would write. */
export function renderLessons(lessons: Lessons): string {
  const { proposals, nearDuplicates, written, notes } = lessons;
  const pairs = nearDuplicates.map(({ slug, like }) => revealOnOneLine(`${slug} is like ${like}`));
  const text = paragraphs(
    ...notes,
    ...(written.length > 0 ? [] : proposals.map(proposalText)),
    pairs.length > 0 &&
      `Slugs that may name one pattern. List the one to keep under "slugs" in the config.\n${indented(pairs.join("\n"))}`,
    closing(lessons),
  );
  return disarmCommands(text);
}

function closing({ findings, proposals, written }: Lessons): string {
  if (written.length > 0) {
    return `Written, for you to read and commit:\n${indented(written.join("\n"))}`;
  }
  if (proposals.length === 0) {
    return `Nothing to propose from ${count(findings, "finding")} in the log.`;
  }
  return "Nothing was written. `inquest learn --write` writes all of this; name slugs after it to choose.";
}

function proposalText(proposal: Proposal): string {
  const { places } = proposal;
  const slug = revealOnOneLine(proposal.slug);
  const rows = places.slice(0, MAX_PLACES).map(({ file, line, date, text }) => {
    return revealOnOneLine(`${date.slice(0, 10)}  ${file}:${line}  ${text}`);
  });
  if (places.length > MAX_PLACES) rows.push(`and ${places.length - MAX_PLACES} more`);
  const evidence = indented(rows.join("\n"));
  if (proposal.kind === "ignore") {
    const entry = { path: "For the config", text: stringify({ ignore: [proposal.entry] }) };
    return paragraphs(`${slug}: dismissed ${places.length} times\n${evidence}`, fileText(entry));
  }
  return paragraphs(
    `${slug}: confirmed in ${places.length} places\n${evidence}`,
    fileText(proposal.rule),
    proposal.check
      ? fileText(proposal.check)
      : indented("No check: no telling shape of code fits every place."),
  );
}

function fileText({ path, text }: NewFile): string {
  return indented(`${path}\n${indented(text.trimEnd(), "│ ")}`);
}

function indented(text: string, margin = "  "): string {
  return text
    .split("\n")
    .map((line) => `${margin}${line}`.trimEnd())
    .join("\n");
}
