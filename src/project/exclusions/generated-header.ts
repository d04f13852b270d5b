const HEADER_CHARACTERS = 2000;
const HEADER_LINES = 30;

/** The opening of a comment, in the common languages. */
const COMMENT = /^\s*(\/\/+|\/\*+!?|\*|#+|--|;+|<!--|"""|%+)\s*/;

/** What generators write at the start of a comment. Prose about generated code does not match. */
const MARKERS = [
  /^@generated\b/,
  /^<auto-?generated\b/i,
  /^((this )?(file|code) (is|was|has been) |code )?(auto-?|automatically )?generated\b.*\bdo not (edit|modify)\b/i,
  /^this (file|code) (is|was|has been) (auto-?|automatically |@)+generated\b/i,
  /^(auto-?|automatically )generated (by|file|from)\b/i,
  /^do not (edit|modify)\b.*\b(auto-?)?generated\b/i,
];

/** Whether the comments before a file's first line of code say that a tool wrote it. */
export function hasGeneratedHeader(text: string): boolean {
  for (const line of text.slice(0, HEADER_CHARACTERS).split("\n", HEADER_LINES)) {
    if (line.trim() === "" || line.startsWith("<?")) continue;
    if (!COMMENT.test(line)) return false;
    const comment = line.replace(COMMENT, "");
    if (MARKERS.some((marker) => marker.test(comment))) return true;
  }
  return false;
}
