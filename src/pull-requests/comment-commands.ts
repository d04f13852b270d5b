// Reads the command in a comment: `inquest review`, `inquest ask` or `inquest dismiss`.

export type CommentCommand =
  | { verb: "review"; words: string }
  | { verb: "ask"; words: string }
  /** `id` is a handle in lower case, or an id such as `F1` in upper case. */
  | { verb: "dismiss"; id?: string; reason: string }
  /** The comment is addressed to Inquest, but names no command. */
  | { verb: "none"; words: string; addressedBy: "mention" | "slash" | "name" };

const LEADING_QUOTATION = /^(?:>.*\n|\s)*/;
const MENTION = /^@([\w.-]*\w)(?:\[bot\])?(?![\w-])[,:]?\s*/;
const NAME = /^([/@]?)(inquest)(?![\w-])[,:]?(?:\s+|$)/i;
const VERB = /^(review|ask|dismiss)(?![\w-])[,:]?\s*/i;
const FINDING_ID = /^[#`]?([0-9a-f]{8}|F\d+)\b`?[,:]?\s*/i;
/** People copy a command from a hint together with its backticks. */
const IN_BACKTICKS = /^`([/@]?inquest\b[^`\n]*)`/i;
const WORDS_AFTER_BACKTICKS = /^`[^`\n]*`[^\n]*[\p{L}\p{N}]/u;

/** Whether an id in lower case has the form of a published finding's. */
export function isHandle(id: string): boolean {
  return /^[0-9a-f]{8}$/.test(id);
}

/** A comment's own words, without the quotation that it opens with. */
export function wordsOf(body: string): string {
  return body.replaceAll("\r", "").replace(LEADING_QUOTATION, "").trim();
}

/** The account that a comment opens by mentioning. */
export function mentionIn(body: string): string | undefined {
  return MENTION.exec(wordsOf(body))?.[1];
}

/**
 * A command must open its comment, so that talk about a command is not taken for one. A mention of
 * `account`, the one that Inquest posts as, may stand before the word "inquest" or in its place.
 */
export function parseCommand(body: string, account = "inquest"): CommentCommand | undefined {
  const mention = mentionIn(body)?.toLowerCase();
  const isMentioned =
    mention === "inquest" || mention === account.toLowerCase().replace("[bot]", "");
  const typed = wordsOf(body).replace(isMentioned ? MENTION : "", "");
  const text = typed.replace(IN_BACKTICKS, "$1");
  const [name = "", sign] = NAME.exec(text) ?? [];
  if (!name && !isMentioned) return undefined;

  const rest = text.slice(name.length);
  const [opening = "", verb] = VERB.exec(rest) ?? [];
  const words = rest.slice(opening.length).trim();
  switch (verb?.toLowerCase()) {
    case "review":
      return { verb: "review", words };
    case "ask":
      return { verb: "ask", words };
    case "dismiss": {
      // A reply by mail has a signature and the quoted thread after its first paragraph.
      const [paragraph = ""] = rest.split(/\n\s*\n|\n>/, 1);
      const command = dismissCommand(paragraph.slice(opening.length));
      // A sentence that goes on after the backticks may only be talk about the command.
      return WORDS_AFTER_BACKTICKS.test(typed) ? { ...command, reason: "" } : command;
    }
    default:
      if (isMentioned) return { verb: "none", words, addressedBy: "mention" };
      if (sign) return { verb: "none", words, addressedBy: "slash" };
      // With a capital, the name merely opens a sentence about Inquest.
      return name.startsWith("i") ? { verb: "none", words, addressedBy: "name" } : undefined;
  }
}

function dismissCommand(words: string): Extract<CommentCommand, { verb: "dismiss" }> {
  const [named = "", id] = FINDING_ID.exec(words) ?? [];
  const reason = words.slice(named.length);
  return {
    verb: "dismiss",
    id: id && isHandle(id.toLowerCase()) ? id.toLowerCase() : id?.toUpperCase(),
    reason: reason.replace(/\s+/g, " ").trim(),
  };
}
