// The hash function behind task keys and fingerprints.
import { createHash } from "node:crypto";

/**
 * A stable 128-bit digest. Each part is prefixed with its length, so `("ab", "c")` and `("a",
 * "bc")` differ.
 */
export function hash(...parts: (string | number)[]): string {
  const digest = createHash("sha256");
  for (const part of parts) {
    const text = String(part);
    digest.update(`${text.length}:`).update(text);
  }
  return digest.digest("hex").slice(0, 32);
}
