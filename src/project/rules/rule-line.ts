const CHECKBOX = /^\[[ xX✓✔]?\]\s*/;
/** Hyphens that word processors put in place of the plain one. */
const FANCY_HYPHEN = /[\u2010-\u2013]/g;
/** A first word, bare or in emphasis, then what parts it from the text: a dash, a colon, a space. */
const FIRST_WORD =
  /^(?<open>[*_`[]*)(?<word>[A-Za-z][A-Za-z\d]*(?:(?:[-.\u2010\u2011]|\u2013(?=\d))[A-Za-z\d]+)*)(?<close>[:.]?[*_`\]]*)(?<gap>\s*(?:[—–−:]|-+(?=\s))\s*|\s+|$)/;
const NUMBERED_ID = /^[A-Za-z][A-Za-z\d-]*-\d+[a-z]?$/i;

export interface RuleLine {
  /** Absent on an item that starts with no id. */
  id?: string;
  /** Whether the id is set apart or zero-padded, which tells `SE-001 …` from `UTF-8 …`. */
  certain: boolean;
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
  const isId = NUMBERED_ID.test(id) || (checkbox && emphasised && separated && /[\d-]/.test(id));
  if (!match || !isId) return { certain: false, checkbox, text: body };
  const certain = separated || emphasised || /-0\d/.test(id);
  return { id, certain, checkbox, text: body.slice(match[0].length) };
}

/** Numbered ids are upper case, however they were written. Any other id is left as it is. */
export function tidyRuleId(written: string): string {
  const id = written.replace(FANCY_HYPHEN, "-");
  return NUMBERED_ID.test(id) ? id.toUpperCase() : id;
}
