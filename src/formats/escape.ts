// Escapes text from a repository or a model, so that no output treats it as markup or a command.

/** Control characters, bidirectional marks, lone surrogates and other invisible characters. */
const HIDDEN = /(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/**
 * Invisible characters that are harmless: an emoji's selector and joiners, and a joiner inside a
 * word of a script that needs one.
 */
const HARMLESS_JOINERS =
  /\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?(?:\u200d(?=\p{Extended_Pictographic}))?|[\p{sc=Arabic}\p{sc=Devanagari}][\u200c\u200d](?=\p{L})/u;
const HIDDEN_UNLESS_HARMLESS = new RegExp(`(${HARMLESS_JOINERS.source})|${HIDDEN.source}`, "gu");
/** A fast path, since nearly every line of a diff is plain ASCII. */
const PRINTABLE_ASCII = /^[\t -~]*$/;
const CODE_POINT_DIGITS = 4;

/** Writes each hidden character as `<U+202E>`. Line feeds and tabs stay. */
export function reveal(text: string): string {
  if (PRINTABLE_ASCII.test(text)) return text;
  return text
    .replaceAll("\r\n", "\n")
    .replace(HIDDEN_UNLESS_HARMLESS, (match, harmless?: string) => {
      const digits = (match.codePointAt(0) ?? 0).toString(16).toUpperCase();
      return harmless ?? `<U+${digits.padStart(CODE_POINT_DIGITS, "0")}>`;
    });
}

/**
 * Like `reveal`, but also for line feeds and tabs, since a line break in a name or a title could
 * forge a line of the report.
 */
export function revealOnOneLine(text: string): string {
  return reveal(text).replaceAll("\n", "<U+000A>").replaceAll("\t", "<U+0009>");
}

/** The bracket of `##[error]`, `##vso[task]` and the like, which CI runners obey anywhere. */
export const COMMAND_BRACKET = /(?<=##[a-z]{0,8})\[/g;

/** The indentation before `::error::`, which GitHub's runner obeys at the start of a line. */
const COMMAND_INDENT = /^[^\S\n]*(?=::)/gm;

/**
 * Escapes the commands that CI runners read from a log. Apply it to finished lines, because
 * wrapping can move `::` to the start of a line.
 */
export function disarmCommands(text: string): string {
  return text.replace(COMMAND_INDENT, "$&\\").replace(COMMAND_BRACKET, "\\[");
}

/** Safe to print on a terminal or in a CI log. */
export function forTerminal(text: string): string {
  return disarmCommands(reveal(text));
}

const ENTITIES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "`": "&#96;",
};

function entity(character: string): string {
  return ENTITIES[character] ?? character;
}

/** Safe in an element or a double-quoted attribute, and in a CI log that the page is printed to. */
export function forHtml(text: string): string {
  return reveal(text)
    .replace(/[&<>"]/g, entity)
    .replace(COMMAND_BRACKET, "&#91;")
    .replaceAll("::", "&#58;:");
}

/** A span between single backticks, on one line. */
export const CODE_SPAN = /(?<!`)`[^`\n]+`(?!`)/;

/** A bare URL. Forges turn one into a link however it is escaped, unless it is shown as code. */
const ADDRESS = /(?:(?:https?|ftp):\/\/|www\.)[^\s`]*[^\s`.,;:!?)]/;

/**
 * Adjacent code spans and URLs are matched as one, because Markdown would not parse two spans side
 * by side as two.
 */
const SHOWN_AS_CODE = new RegExp(`((?:${CODE_SPAN.source}|${ADDRESS.source})+)`, "i");

/**
 * The characters of inline Markdown. An underscore inside a word has no meaning, so it is left
 * alone.
 */
const MARKUP = /[\\*[\]|~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;

/**
 * The position inside `@name`, `#12`, `!12`, `scheme://` or `www.` at which a zero-width space
 * keeps a forge from making a link.
 */
const INSIDE_REFERENCE = /(?<=@)(?=\S)|(?<=[#!])(?=\d)|(?<=:)(?=\/\/)|(?<=www)(?=\.)/gi;
const ZERO_WIDTH_SPACE = "&#8203;";

/**
 * The start of a heading, a list, a horizontal rule, a GitLab quick action or a GitHub workflow
 * command.
 */
const BLOCK_OPENER = /^(?:\d+(?=[.)](?:\s|$))|(?=[-+=#/:]))/;

function plainMarkdown(text: string): string {
  return text
    .replace(MARKUP, "\\$&")
    .split(INSIDE_REFERENCE)
    .map((part) => part.replace(/[&<>`]/g, entity))
    .join(ZERO_WIDTH_SPACE);
}

/** Code within a line. It is safe in a table too, where a pipe would cut a backtick span open. */
export function inlineCode(text: string): string {
  const shown = revealOnOneLine(text);
  if (shown === "") return "";
  const needsElement = /[`|]/.test(shown) || shown.search(COMMAND_BRACKET) >= 0;
  return needsElement ? `<code>${plainMarkdown(shown)}</code>` : `\`${shown}\``;
}

/** Prose for the middle of a line of Markdown. Line breaks become spaces. */
export function inlineMarkdown(text: string): string {
  return reveal(text)
    .replace(/\s+/g, " ")
    .split(SHOWN_AS_CODE)
    .map((part, index) => (index % 2 ? inlineCode(part.replaceAll("`", "")) : plainMarkdown(part)))
    .join("");
}

/** Makes inline Markdown safe at the start of a line. */
export function asParagraph(markdown: string): string {
  return markdown.trim().replace(BLOCK_OPENER, "$&\\");
}

/**
 * Escapes prose so that it renders no HTML, mention, quick action, image or link. Code spans are
 * kept.
 */
export function forMarkdown(text: string): string {
  return text
    .split(/\r?\n/)
    .map((line) => asParagraph(inlineMarkdown(line)))
    .join("\n");
}

const MIN_FENCE_LENGTH = 3;

/**
 * A fenced code block that its content cannot close. Hidden characters are spelled out, so a block
 * that holds one cannot serve as a suggestion.
 */
export function codeBlock(text: string, language = ""): string {
  const code = reveal(text).replace(/\n$/, "");
  const runs = code.match(/`+/g) ?? [];
  const length = runs.reduce((most, run) => Math.max(most, run.length + 1), MIN_FENCE_LENGTH);
  const fence = "`".repeat(length);
  const block = `${fence}${language.replace(/[^\w:+#.-]/g, "")}\n${code}\n${fence}`;
  // GitLab runs a line such as `/close` as a quick action unless it is indented. Indenting the
  // whole block is safe, because Markdown strips a fence's indentation from its content.
  return /^\/[a-z]/im.test(code) ? block.replace(/^/gm, " ") : block;
}

const CODE_UNIT_DIGITS = 4;

function unicodeEscape(text: string): string {
  const units = text.split("").map((unit) => unit.charCodeAt(0).toString(16));
  return units.map((digits) => `\\u${digits.padStart(CODE_UNIT_DIGITS, "0")}`).join("");
}

/** JSON that parses to the same value, and holds nothing that a terminal or a CI runner obeys. */
export function renderJson(value: unknown): string {
  const json = JSON.stringify(value, null, 2);
  return `${json.replace(HIDDEN, unicodeEscape).replace(COMMAND_BRACKET, unicodeEscape)}\n`;
}

/** A string or a number as JSON, with nothing that Markdown would take for a tag, link or mention. */
export function jsonInMarkup(value: unknown): string {
  return renderJson(value)
    .trimEnd()
    .replace(/[<@[#]/g, unicodeEscape);
}
