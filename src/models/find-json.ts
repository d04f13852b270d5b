interface Span {
  start: number;
  end: number;
}

/** The start of an object that has a key, or the tag that ends a model's reasoning. */
const LANDMARK = /\{\s*"|<\/think(?:ing)?>/g;
const OPENS_WITH_REASONING = /^\s*<think(?:ing)?>/;
/** What JSON may hold outside strings, braces aside: punctuation, numbers, true, false and null. */
const BARE_CHARACTER = /[\s[\]:,\d.+\-Etruefalsn]/;
/** A failed parse is slow, and an answer is never among a reply's smallest objects. */
const MAX_PARSES = 20;

/**
 * The JSON object in a model's reply, or `undefined`. Fences, prose and reasoning are passed over;
 * of several objects, the largest is taken. A reply that breaks off gives none of its parts.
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
  const landmark = new RegExp(LANDMARK);
  let spans: Span[] = [];
  let isReasoning = OPENS_WITH_REASONING.test(text);
  for (let match = landmark.exec(text); match; match = landmark.exec(text)) {
    if (match[0].startsWith("<")) {
      spans = [];
      isReasoning = false;
    } else if (!isReasoning) {
      const { end, isClosed } = scanObject(text, match.index);
      if (isClosed) spans.push({ start: match.index, end });
      landmark.lastIndex = end;
    }
  }
  return spans;
}

/**
 * Follows an object to its end. Where it stops being JSON, `end` is the start of its last string,
 * since a stray quote in prose may have swallowed the opening of the real object.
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
