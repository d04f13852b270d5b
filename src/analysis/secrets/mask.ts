// Masks text. It hides more than SEC-01 reports, since a needless mask costs less than a leak.
import { MASK } from "../../core/mask.js";
import { findSecrets } from "./find-secrets.js";
import { valuesNearNames } from "./near-names.js";
import { type RepeatFinder, repeatFinder } from "./repeats.js";
import type { Stretch } from "./secret.js";

/**
 * Replaces each secret, and each repeat of one, with a mask. `known` finds the secrets of other
 * texts. Every line keeps its number, and all else its text.
 */
export async function maskSecrets(text: string, known?: RepeatFinder): Promise<string> {
  const found = await secretStretches(text);
  const repeats = repeatFinder(found.map(({ start, end }) => text.slice(start, end)))(text);
  const stretches = [...found, ...repeats, ...(known?.(text) ?? [])];
  let masked = "";
  let copiedTo = 0;
  for (const { start, end } of stretches.sort((a, b) => a.start - b.start)) {
    const overlapsLast = start < copiedTo;
    if (!overlapsLast) masked += text.slice(copiedTo, start) + MASK;
    copiedTo = Math.max(copiedTo, end);
  }
  return masked + text.slice(copiedTo);
}

/** The values that masking finds in a text by itself. */
export async function secretValues(text: string): Promise<string[]> {
  return (await secretStretches(text)).map(({ start, end }) => text.slice(start, end));
}

async function secretStretches(text: string): Promise<Stretch[]> {
  const byForm = (await findSecrets(text)).flatMap((secret) => secret.stretches);
  return [...byForm, ...valuesNearNames(text)];
}
