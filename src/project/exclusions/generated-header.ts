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

const GENERATOR_WORDS =
  /@generated|auto-?generated|(automatically|code) generated|generated (by|with|using|from|file|code)\b|do not (edit|modify)/i;

/** A starting point that a tool wrote once, and that people have owned since. */
const INVITATION = /\b(can|may|free to|safe to) (safely )?(be )?(edit|modif|customi)/i;

/** Whether the comments before a file's first line of code say that a tool wrote it. */
export function hasGeneratedHeader(text: string): boolean {
  const comments = openingComments(text);
  const isMarked = comments.some((comment) => MARKERS.some((marker) => marker.test(comment)));
  return isMarked && !comments.some((comment) => INVITATION.test(comment));
}

/** A looser test, for a file whose name already says that it is generated. */
export function mentionsGenerator(text: string): boolean {
  const comments = openingComments(text);
  const isMarked = comments.some((comment) => GENERATOR_WORDS.test(comment));
  return isMarked && !comments.some((comment) => INVITATION.test(comment));
}

function openingComments(text: string): string[] {
  const lines = text.slice(0, HEADER_CHARACTERS).split("\n", HEADER_LINES);
  const written = lines.filter((line) => line.trim() !== "" && !line.startsWith("<?"));
  const code = written.findIndex((line) => !COMMENT.test(line));
  return written.slice(0, code === -1 ? undefined : code).map((line) => line.replace(COMMENT, ""));
}
