const CHECKBOX = /^\[[ xX✓✔]?\]\s*/;
/** Hyphens that word processors put in place of the plain one. */
const FANCY_HYPHEN = /[\u2010-\u2013]/g;
/** Letters and digits, joined by hyphens or dots. An en dash joins only before a digit. */
const WORD = /[A-Za-z][A-Za-z\d]*(?:(?:[-.\u2010\u2011]|\u2013(?=\d))[A-Za-z\d]+)*/;
/** What parts an id from its text: a dash, a colon, or only space. */
const GAP = /\s*(?:[—–−:]|-+(?=\s))\s*|\s+|$/;
const FIRST_WORD = new RegExp(
  `^(?<open>[*_\`[]*)(?<word>${WORD.source})(?<close>[:.]?[*_\`\\]]*)(?<gap>${GAP.source})`,
);
const NUMBERED_ID = /^[a-z][a-z\d-]*-\d+[a-z]?$/i;
/** Names that are shaped like ids, and can start a sentence. */
const STANDARD = /^(?:UTF|SHA|AES|RSA|ISO|RFC|PEP|PSR|CWE|CVE|ADR)-[1-9]/;

interface RuleLine {
  /** Absent on an item that starts with no id. */
  id?: string;
  checkbox: boolean;
  text: string;
}

/** Reads a list item such as `[ ] **SE-001** — text` or `AZ-001 text`. */
export function parseRuleLine(item: string): RuleLine {
  const checkbox = CHECKBOX.test(item);
  const body = item.replace(CHECKBOX, "");
  const match = FIRST_WORD.exec(body);
  const { open = "", word = "", close = "", gap = "" } = match?.groups ?? {};
  const id = tidyRuleId(word);
  const separated = gap.trim() !== "" || close.includes(":");
  const emphasised = open !== "" && close !== "";
  const isId = NUMBERED_ID.test(id)
    ? separated || emphasised || !STANDARD.test(id)
    : checkbox && emphasised && separated && /[\d-]/.test(id);
  if (!match || !isId) return { checkbox, text: body };
  return { id, checkbox, text: body.slice(match[0].length) };
}

/** Numbered ids are upper case, however they were written. Any other id is left as it is. */
export function tidyRuleId(written: string): string {
  const id = written.replace(FANCY_HYPHEN, "-");
  return NUMBERED_ID.test(id) ? id.toUpperCase() : id;
}
