import { findCredentials } from "./credentials.js";
import { isPlaceholder, looksTyped } from "./placeholders.js";
import { findPrivateKeys } from "./private-keys.js";
import type { Secret } from "./secret.js";
import { findVendorTokens } from "./vendor-tokens.js";

/**
 * The one detector behind masking and SEC-01. Secrets come in order of place, and two detectors
 * may report the same one. It takes time in proportion to the text.
 */
export async function findSecrets(text: string): Promise<Secret[]> {
  const tokens = [...(await findVendorTokens(text)), ...findCredentials(text)]
    .filter((token) => !isPlaceholder(valueOf(token, text)))
    .map((token) => (looksTyped(valueOf(token, text)) ? { ...token, certain: false } : token));
  return [...findPrivateKeys(text), ...tokens].sort(
    (a, b) => a.stretches[0].start - b.stretches[0].start,
  );
}

export function valueOf(secret: Secret, text: string): string {
  return secret.stretches.map(({ start, end }) => text.slice(start, end)).join("");
}
