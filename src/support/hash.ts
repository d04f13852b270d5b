import { createHash } from "node:crypto";

/** A stable 128-bit digest. Parts are length-prefixed, so their boundaries count. */
export function hash(...parts: (string | number)[]): string {
  const digest = createHash("sha256");
  for (const part of parts) {
    const text = String(part);
    digest.update(`${text.length}:`).update(text);
  }
  return digest.digest("hex").slice(0, 32);
}
