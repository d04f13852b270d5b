// Finds secrets of no known format: random-looking values near a name such as `password`.
import type { TextRange } from "./secret.js";
import { containsMask } from "./secret-files.js";
import { generatedValues } from "./values.js";

/**
 * Names that suggest a secret. It skips `secret masked`, which is our own mask. Short names such as
 * `key` count only as a whole word of an identifier, which `secretNames` checks.
 */
const SECRET_NAME =
  /pass(?:w(?:or)?d|phrase|code)|secret(?! masked)|token(?!i[sz])|credential|(?:api|access|private|auth|master|license|signing|encryption|app)key|authori[sz]ation|bearer|identified by|pass|pwd?|psk|key|auth|creds?|salt|pepper|login|hmac|dsn|cookie|webhook/gi;
const MIN_SUBSTRING_NAME_CHARS = 8;
const ALWAYS_A_NAME = /^(?:secret|token|passwd|apikey|appkey|authkey)/i;
/** A value after one of these labels is not a secret, whatever other names are nearby. */
const PUBLIC_LABEL =
  /(?:(?:\b|_)(?:id|ref|rev|oid|sha\d*|hash|uses|kid)|[a-z](?:Id|ID)|[Hh]ash|[Cc]hecksum|[Dd]igest|[Ii]ntegrity|[Cc]ommit|[Rr]evision|[Vv]ersion|[Ff]ingerprint|[Pp]ublic_?[Kk]ey|_ID|_SHA|PUBLIC_KEY)[\s"'\\:=]+$/;
/** An exception to `PUBLIC_LABEL`: Vault's `secret_id` is a password. */
const SECRET_ID = /secret_?id\W+$/i;
/** Labels the value of a name and value pair, which may be a few lines away from the name. */
const VALUE_LABEL = /(?:value|default|data|string|return)[\s"'\\:=>(]+$/i;

const MAX_GAP_CHARS = 100;
const MAX_PAIR_GAP_CHARS = 240;
const MAX_PAIR_LINES = 4;
const MAX_LABEL_CHARS = 48;
/** A value that starts near a name may run on for this long. */
const MAX_OVERRUN_CHARS = 4096;

/** The ranges of generated values that are near a name that suggests a secret. */
export function valuesNearNames(text: string): TextRange[] {
  const names = secretNames(text);
  let next = 0;
  return surroundings(text, names).flatMap(({ start: offset, end }) =>
    generatedValues(text.slice(offset, end))
      .map(({ start, end }) => ({ start: offset + start, end: offset + end }))
      .filter((value) => {
        while ((names[next]?.end ?? Infinity) <= value.start) next++;
        // Letters inside the value can spell a name by chance.
        let following = next;
        while ((names[following]?.start ?? Infinity) < value.end) following++;
        return isNear(text, value, names[next - 1], names[following]);
      }),
  );
}

function secretNames(text: string): TextRange[] {
  return [...text.matchAll(SECRET_NAME)].flatMap(({ 0: name, index: start }) => {
    const end = start + name.length;
    const counts =
      name.length >= MIN_SUBSTRING_NAME_CHARS ||
      ALWAYS_A_NAME.test(name) ||
      (isWordEdge(text, start) && isWordEdge(text, text[end] === "s" ? end + 1 : end));
    return counts ? [{ start, end }] : [];
  });
}

function isWordEdge(text: string, at: number): boolean {
  return (
    at === 0 || !/^(?:[a-z][a-z]|[A-Z][a-z]|[A-Z][A-Z](?![a-z]))/.test(text.slice(at - 1, at + 2))
  );
}

/** The text around the names, widened so that no value is cut. The ranges do not overlap. */
function surroundings(text: string, names: TextRange[]): TextRange[] {
  const merged: TextRange[] = [];
  for (const name of names) {
    const last = merged.at(-1);
    const reach = name.end + MAX_PAIR_GAP_CHARS;
    if (last && reach <= last.end) continue;
    const start = spaceFrom(text, name.start - MAX_PAIR_GAP_CHARS, -1, last?.end ?? 0);
    const end = spaceFrom(text, reach, 1, text.length);
    if (last && start <= last.end) last.end = end;
    else merged.push({ start, end });
  }
  return merged;
}

/** The nearest white space in one direction, or else `limit`. */
function spaceFrom(text: string, from: number, step: 1 | -1, limit: number): number {
  let at = from;
  for (let left = MAX_OVERRUN_CHARS; left > 0; left--, at += step) {
    if ((limit - at) * step <= 0) return limit;
    if (text.charAt(at) <= " ") break;
  }
  return at;
}

function isNear(text: string, value: TextRange, before?: TextRange, after?: TextRange): boolean {
  const label = text.slice(Math.max(0, value.start - MAX_LABEL_CHARS), value.start);
  const isPair = VALUE_LABEL.test(label);
  const reaches = (start: number, end: number, maxLines: number): boolean => {
    if (end - start > MAX_PAIR_GAP_CHARS) return false;
    const gap = text.slice(start, end);
    // A mask is shorter than the value it hides, so it must stop the search. Otherwise masking a
    // text a second time would reach values that the first time did not.
    if (containsMask(gap)) return false;
    const lines = gap.split("\n").length - 1;
    return lines <= maxLines && (isPair || gap.replace(/\s+/g, " ").length <= MAX_GAP_CHARS);
  };
  if (PUBLIC_LABEL.test(label) && !SECRET_ID.test(label)) return false;
  return (
    (before !== undefined && reaches(before.end, value.start, isPair ? MAX_PAIR_LINES : 1)) ||
    (after !== undefined && reaches(value.end, after.start, isPair ? 1 : 0))
  );
}
