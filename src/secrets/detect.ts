// Detects secrets by their format: private keys, vendors' tokens, and passwords.
import { findCredentials } from "./credentials.js";
import { findPrivateKeys } from "./private-keys.js";
import { withRecentResults } from "./recent.js";
import type { Secret } from "./secret.js";
import { findVendorTokens } from "./vendor-tokens.js";

const PLACEHOLDER_WORD = /example|placeholder|redacted|dummy|sample|fake|your|change_?me/i;
/** One character repeated, as in `xxxxxxxx`, `00000000` or `********`. */
const FILLER = /(.)\1{7}/;
const COUNTING = /abcdefgh|12345678/i;

/**
 * Finds secrets for both masking and the SEC-01 check, in time linear in the text. They are sorted
 * by position, and the same secret may appear twice if two detectors find it.
 */
export const findSecrets = withRecentResults(scan);

async function scan(text: string): Promise<readonly Secret[]> {
  const tokens = [...(await findVendorTokens(text)), ...findCredentials(text)]
    .filter((token) => !isPlaceholder(valueOf(token, text)))
    .map((token) => (looksMadeUp(valueOf(token, text)) ? { ...token, certain: false } : token));
  return [...findPrivateKeys(text), ...tokens].sort(
    (a, b) => a.ranges[0].start - b.ranges[0].start,
  );
}

export function valueOf(secret: Secret, text: string): string {
  return partsOfSecret(secret, text).join("");
}

export function partsOfSecret({ ranges }: Secret, text: string): string[] {
  return ranges.map(({ start, end }) => text.slice(start, end));
}

/** Whether a value is only an example of what a secret looks like. */
export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER_WORD.test(value) || FILLER.test(value);
}

/** Whether a value has a sequence such as `12345678`, which suggests that someone made it up. */
function looksMadeUp(value: string): boolean {
  return COUNTING.test(value);
}
