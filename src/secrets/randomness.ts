// Tells generated text from words, names and code, by how its characters follow one another.

/** The letters that commonly follow each letter in the words of English and of programs. */
const FOLLOWERS: Record<string, string> = {
  a: "bcdfgiklmnprstuvwy",
  b: "aceilorstuy",
  c: "acehiklorstuy",
  d: "adegilorsu",
  e: "abcdefgilmnopqrstuvwxy",
  f: "aefilorstuy",
  g: "aeghilnorsu",
  h: "aehiortu",
  i: "abcdefgklmnoprstvxz",
  j: "aeos",
  k: "eis",
  l: "acdefilostuvy",
  m: "abeimopsu",
  n: "acdefgiklnopstuv",
  o: "abcdfgiklmnoprstuvwx",
  p: "aehiloprstuy",
  q: "u",
  r: "abcdefgiklmnoprstuvy",
  s: "acefhiklmopstuwy",
  t: "acdefhilmoprstuy",
  u: "abcdefgilmnprst",
  v: "aeio",
  w: "aehinors",
  x: "ceipt",
  y: "eimnps",
  z: "ae",
};

/** Technical terms, escapes and character ranges, which would otherwise look random. */
const JARGON =
  /(?:sha|md|aes|rsa|[ehpr]s(?=256|384|512)|pkcs|pbkdf|base|utf|u?int|float|oauth|argon|ipv|amd|arm|win)-?\d{1,3}|hmac|jw[kt]|[cx]srf|(?:my)?sql|&nbsp|https?|x509|xf?86|0x[\da-f]{2}\b|25519|a-z|a-f|0-9|\\(?:x[\da-f]{2}|u[\da-f]{4}|[a-z])|%[\da-f]{2}/gi;
/** Hexadecimal text, a UUID or a long number has too few letters to be judged by its pairs. */
const LONG_NUMBER = /^(?=.*\d)(?:[\da-f]{16,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/i;
/** The first of two letters or digits side by side, other than two digits. */
const PAIR = /[A-Za-z](?=[A-Za-z\d])|\d(?=[A-Za-z])/g;
/** The first of a pair that words seldom have. A capital after a small letter must start a word. */
const ODD_PAIR = new RegExp(
  [
    String.raw`\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z](?![a-z]{2}))`,
    ...Object.entries(FOLLOWERS).map(([small, usual]) => {
      const capital = small.toUpperCase();
      return `${small}(?![${usual}])(?=[a-z])|${capital}(?![${usual}${usual.toUpperCase()}])(?=[A-Za-z])`;
    }),
  ].join("|"),
  "g",
);
/** Licence keys and app passwords come in groups of one length. */
const GROUPS = /^[a-z\d]{4}(?:-[a-z\d]{4}){2,}$|^[a-z\d]{5,6}(?:-[a-z\d]{5,6}){2,}$/i;
/** Short pieces joined as in a name, a version or a path: `io.mpv.y4m`, `KP_PGDWN`. */
const JOINED_PIECES = /^[^A-Za-z\d]?(?:[A-Za-z\d]{1,15}(?:[_./:=,-]+|$)){2,}$/;
/** A letter after a digit, or a capital that starts no word. Real names have at most one. */
const ODD_TRANSITION = /\d(?=[A-Za-z])|[a-z](?=[A-Z](?![a-z]{2}))/g;
/** Punctuation that passwords have between their letters, and code seldom has. */
const SYMBOL = /[A-Za-z\d][!#$%^&@*]+(?=[A-Za-z\d])/g;
const SHORT_WORD = /^[A-Za-z]{1,11}$/;
const LONG_RUN = /[A-Za-z\d]{16}/;
const WORD = /[A-Z]?[a-z]{3,}|[A-Z]{4,}(?![a-z])/g;

export const MIN_VALUE_CHARS = 8;
const MIN_ODD_TRANSITIONS = 2;
const MIN_ODD_TRANSITIONS_PER_CHAR = 0.08;
const MIN_ODD_PAIRS = 3;
/** About one pair in twenty is odd in a name, and half or more are in generated text. */
const MIN_ODD_SHARE = 0.28;
/** Code that is mostly punctuation has few pairs, and a couple of odd ones prove nothing. */
const MIN_ODD_PAIRS_PER_CHAR = 0.12;
/** Abbreviations give a name odd pairs, but it still holds whole words. */
const MAX_SHARE_IN_WORDS = 0.4;

/** The pieces that a name is made of: `HTTP`, `Server`, `name`, `256`. */
const NAME_PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
/** The pieces of a name average four characters or more; those of random text, about two. */
const MAX_RANDOM_PIECE_CHARS = 3.2;
const ROUTE = /^\/[a-z]{2,}\/[a-z0-9_/-]*$/;

/** Whether a value seems generated, in whatever alphabet, and with or without punctuation. */
export function seemsGenerated(value: string): boolean {
  return value.length >= MIN_VALUE_CHARS && !SHORT_WORD.test(value) && isUnlikeLanguage(value);
}

/** Whether a value that is known to be a password, such as `postgres`, is also an ordinary word. */
export function isOrdinaryWord(value: string): boolean {
  return SHORT_WORD.test(value) && !isUnlikeLanguage(value);
}

function isUnlikeLanguage(value: string): boolean {
  if (LONG_NUMBER.test(value)) return true;
  const plain = value.replace(JARGON, " ");
  const odd = countOf(ODD_PAIR, plain) + countOf(SYMBOL, plain);
  if (odd < Math.max(MIN_ODD_PAIRS, plain.length * MIN_ODD_PAIRS_PER_CHAR)) return false;
  if (odd < countOf(PAIR, plain) * MIN_ODD_SHARE) return false;
  const isJoined = JOINED_PIECES.test(value) && !GROUPS.test(value);
  const minTransitions = Math.max(MIN_ODD_TRANSITIONS, value.length * MIN_ODD_TRANSITIONS_PER_CHAR);
  if (isJoined && countOddTransitions(plain) < minTransitions) return false;
  return !isMostlyWords(plain);
}

/**
 * A looser test than `seemsGenerated`, because punctuation leaves a short password with too few
 * letter pairs to judge.
 */
export function mayBePassword(value: string): boolean {
  const plain = value.replace(JARGON, " ");
  return /[!#$%^&@*]./.test(plain) && countOddTransitions(plain) > 0 && !isMostlyWords(plain);
}

function isMostlyWords(text: string): boolean {
  const words = (text.match(WORD) ?? []).filter((word) => countOf(ODD_PAIR, word) === 0);
  return words.join("").length > text.length * MAX_SHARE_IN_WORDS;
}

/** The stricter test for a value with no quotes, which could be code such as `ctx->hw_fmt[idx]`. */
export function isUnlikeCode(value: string): boolean {
  return (
    countOddTransitions(value.replace(JARGON, " ")) >= MIN_ODD_TRANSITIONS ||
    LONG_RUN.test(value) ||
    GROUPS.test(value)
  );
}

/** A quick test that rules out most code, before `seemsGenerated` and `mayBePassword` see its parts. */
export function mayHoldSecret(text: string): boolean {
  return /[!#$%^&@*].|[\da-f]{12}/i.test(text) || countOf(ODD_PAIR, text) >= MIN_ODD_PAIRS;
}

function countOddTransitions(text: string): number {
  return countOf(ODD_TRANSITION, text) + countOf(SYMBOL, text);
}

function countOf(pattern: RegExp, text: string): number {
  return text.match(pattern)?.length ?? 0;
}

/**
 * A quick test for a value that a pattern has already matched. It tells `q7Xk2Lm9Zp4R` from
 * `access_token_v2` and `OAuth2ClientSecret` by the length of its pieces.
 */
export function looksRandom(value: string): boolean {
  if (!/\d/.test(value) || !/[a-z]/i.test(value) || ROUTE.test(value)) return false;
  const pieces = value.match(NAME_PIECE) ?? [];
  return pieces.join("").length / pieces.length < MAX_RANDOM_PIECE_CHARS;
}
