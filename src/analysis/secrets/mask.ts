import { MASK } from "../../core/mask.js";
import { findSecrets } from "./find-secrets.js";

/** Replaces each secret with a mask. Every line keeps its number, and all else its text. */
export async function maskSecrets(text: string): Promise<string> {
  const stretches = (await findSecrets(text))
    .flatMap((secret) => secret.stretches)
    .sort((a, b) => a.start - b.start);
  let masked = "";
  let copiedTo = 0;
  for (const { start, end } of stretches) {
    const overlapsLast = start < copiedTo;
    if (!overlapsLast) masked += text.slice(copiedTo, start) + MASK;
    copiedTo = Math.max(copiedTo, end);
  }
  return masked + text.slice(copiedTo);
}
