// Extracts the JSON object from a model's reply, which may also hold prose and reasoning.
interface Span {
  start: number;
  end: number;
}

/** The start of an object that has a key, or the tag that ends a model's reasoning. */
const OBJECT_OR_REASONING_END = /\{\s*"|<\/think(?:ing)?>/g;
const OPENS_WITH_REASONING = /^\s*<think(?:ing)?>/;
/** What JSON may hold outside strings, braces aside: punctuation, numbers, true, false and null. */
const BARE_CHARACTER = /[\s[\]:,\d.+\-Etruefalsn]/;
/**
 * Only the largest objects are tried, because a failed parse is slow and the answer is never among
 * the smallest.
 */
const MAX_PARSES = 20;

/**
 * The JSON object in a model's reply, or `undefined`. Code fences, prose and reasoning are skipped,
 * and the largest of several objects is taken. The objects inside a truncated one are not returned.
 */
export function findJson(text: string): unknown {
  if (text.trim() === "{}") return {};
  const largestFirst = objectSpans(text).sort((a, b) => b.end - b.start - (a.end - a.start));
  for (const { start, end } of largestFirst.slice(0, MAX_PARSES)) {
    try {
      return JSON.parse(text.slice(start, end));
    } catch {
      // It only looked like JSON.
    }
  }
  return undefined;
}

/** The outermost balanced objects after any reasoning, in one pass. */
function objectSpans(text: string): Span[] {
  const pattern = new RegExp(OBJECT_OR_REASONING_END);
  let spans: Span[] = [];
  let isReasoning = OPENS_WITH_REASONING.test(text);
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    if (match[0].startsWith("<")) {
      spans = [];
      isReasoning = false;
    } else if (!isReasoning) {
      const { end, isClosed } = scanObject(text, match.index);
      if (isClosed) spans.push({ start: match.index, end });
      pattern.lastIndex = end;
    }
  }
  return spans;
}

/**
 * Scans to the end of an object. If the text stops being JSON first, `end` is the start of the last
 * string, because a stray quote in prose may have swallowed the opening of the real object.
 */
function scanObject(text: string, start: number): { end: number; isClosed: boolean } {
  let depth = 0;
  let lastString = start + 1;
  for (let at = start; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === '"') {
      lastString = at;
      at = endOfString(text, at);
      if (text[at] !== '"') break;
    } else if (character === "{") {
      depth++;
    } else if (character === "}") {
      if (--depth === 0) return { end: at + 1, isClosed: true };
    } else if (!BARE_CHARACTER.test(character)) {
      break;
    }
  }
  return { end: lastString, isClosed: false };
}

/** The index of the closing quote, or of the end of the line if there is none. */
function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"' && text[at] !== "\n") {
    at += text[at] === "\\" ? 2 : 1;
  }
  return at;
}
