import { hash } from "../../core/hash.js";

/** Marks text as data. Text that holds the usual tag gets one that it cannot have guessed. */
export function fence(label: string, text: string): string {
  const tag = /<\/?data/i.test(text) ? `data-${hash(text).slice(0, 12)}` : "data";
  return `<${tag} of=${JSON.stringify(label)}>\n${text.trimEnd()}\n</${tag}>`;
}
