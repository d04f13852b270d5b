/** A value that code branches on: `Status.Paid`, `"paid"`, `PAID`. */
export interface Label {
  value: string;
  /** The name just before it. */
  qualifier?: string;
  quoted?: boolean;
}

/** An arm's labels come first, so its body need not be scanned. */
const MOST_HEAD_CHARS = 4000;
/**
 * The tokens of an arm's head: a string, a comment, an arrow or a double colon, a Ruby symbol, a
 * word, a line break inside a list of labels, or any one character.
 */
const TOKEN =
  /"[^"\n]*"|'[^'\n]*'|\/\/.*|[=-]>|::|(?<![\w\])"']):[a-z_]\w*|\w+|,\s+|\s*\|\s*|[^]/gi;
const ENDS_HEAD = new Set([":", "=>", "->", "=", "\n", "then", "if", "where"]);
const OPENERS = new Set(["(", "[", "{"]);
const CLOSERS = new Set([")", "]", "}"]);
const QUOTED = /^(["'`])([^"'`]*)\1$/;
/** Perhaps qualifiers, then a name, then perhaps the payload that a pattern takes apart. */
const NAMED = /^(?:(?:[\w$]+(?:\.|::))*([\w$]+)(?:\.|::)|[.:])?([A-Za-z_$][\w$]*)\s*(?:[({][^]*)?$/;

/** The texts that an arm of a switch, or an entry of a table, starts with. */
export function headsOf(arm: string): string[] {
  const heads = [""];
  let depth = 0;
  const text = arm.slice(0, MOST_HEAD_CHARS).replace(/^(?:case|when)\b\s*/, "");
  for (const token of text.match(TOKEN) ?? []) {
    if (depth === 0 && ENDS_HEAD.has(token)) break;
    if (OPENERS.has(token)) depth += 1;
    if (CLOSERS.has(token)) depth -= 1;
    if (depth === 0 && /^\s*[,|]/.test(token)) heads.push("");
    else if (!token.startsWith("//")) heads[heads.length - 1] += token;
  }
  return heads.map((head) => head.trim()).filter((head) => head !== "");
}

export function isDefault(head: string): boolean {
  return ["default", "else", "_"].includes(head);
}

export function labelOf(text: string): Label | undefined {
  // A computed key, or C's designated index.
  const bare = text.replace(/^\[(.*)\]$/, "$1");
  const quoted = QUOTED.exec(bare)?.[2];
  if (quoted !== undefined) return { value: quoted, quoted: true };
  const [, qualifier, value] = NAMED.exec(bare) ?? [];
  return value === undefined ? undefined : { value, qualifier };
}
