/** A run of the characters that names are made of. */
const WORD = /[\p{L}\p{N}_$]+/gu;

export function wordsIn(text: string): string[] {
  return text.match(WORD) ?? [];
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

export function hasWord(text: string, word: string): boolean {
  if (!text.includes(word)) return false;
  return new RegExp(`(?<![\\w$])${escapeRegExp(word)}(?![\\w$])`).test(text);
}

/** Whether a name is made of several words, and so is unlikely to mean two things by chance. */
export function isDistinctive(name: string): boolean {
  return /[a-z\d][A-Z]|[a-zA-Z\d]_[a-zA-Z\d]|[A-Z]{2}[a-z]/.test(name);
}
