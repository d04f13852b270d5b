const PLACEHOLDER_WORD = /example|placeholder|redacted|dummy|sample|fake|your|change_?me/i;
/** `xxxxxxxx`, `00000000`, `********`. */
const FILLER = /(.)\1{7}/;
const COUNTING = /abcdefgh|12345678/i;

/** Whether a value is there to show the form of a secret. */
export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER_WORD.test(value) || FILLER.test(value);
}

/** Whether a person seems to have typed a value by running along the keys. */
export function looksTyped(value: string): boolean {
  return COUNTING.test(value);
}

/** The pieces that a name is made of: `HTTP`, `Server`, `name`, `256`. */
const NAME_PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
/** The pieces of a name average four characters or more; those of random text, about two. */
const RANDOM_PIECE_LENGTH = 3.2;
const ROUTE = /^\/[a-z]{2,}\/[a-z0-9_/-]*$/;

/** Tells `q7Xk2Lm9Zp4R` from `access_token_v2` and `OAuth2ClientSecret`. */
export function looksRandom(value: string): boolean {
  if (!/\d/.test(value) || !/[a-z]/i.test(value) || ROUTE.test(value)) return false;
  const pieces = value.match(NAME_PIECE) ?? [];
  return pieces.join("").length / pieces.length < RANDOM_PIECE_LENGTH;
}
