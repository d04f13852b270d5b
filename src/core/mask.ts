/** Stands where a secret stood, in all text that is shown, stored or sent. */
export const MASK = "[secret masked]";

/** An edit that holds a mask would write it over the real value, so the fixer refuses it. */
export function containsMask(text: string): boolean {
  return text.includes(MASK);
}
