import { COMMAND_BRACKET, HIDDEN } from "./escape.js";

const UNIT_DIGITS = 4;

function unicodeEscape(text: string): string {
  const units = text.split("").map((unit) => unit.charCodeAt(0).toString(16));
  return units.map((digits) => `\\u${digits.padStart(UNIT_DIGITS, "0")}`).join("");
}

/** JSON that parses to the same value, and holds nothing that a terminal or a CI runner obeys. */
export function renderJson(value: unknown): string {
  const json = JSON.stringify(value, null, 2);
  return `${json.replace(HIDDEN, unicodeEscape).replace(COMMAND_BRACKET, unicodeEscape)}\n`;
}

/** A string or a number as JSON, with nothing that Markdown would take for a tag, link or mention. */
export function jsonInMarkup(value: unknown): string {
  return renderJson(value)
    .trimEnd()
    .replace(/[<@[#]/g, unicodeEscape);
}
