/** Longer than any real glob, and far below what the glob library refuses. */
export const LONGEST_GLOB = 1000;

/** One piece of a comma-separated list. A comma inside braces does not end it. */
const PIECE = /(?:\{[^{}]*\}|[^,\n])+/g;
const SURROUNDING_QUOTES = /^["'“”‘’]|["'“”‘’]$/g;
/** A backslash between two names. Before a bracket or a brace it is an escape, and stays. */
const WINDOWS_SEPARATOR = /\\(?=[\w*.]|$)/g;

/** Splits `a, "b", *.{c,d}` into its three pieces. */
export function splitList(written: string): string[] {
  const pieces = written.match(PIECE) ?? [];
  return pieces.map((piece) => piece.trim().replace(SURROUNDING_QUOTES, "")).filter(Boolean);
}

/** Reads `./src/`, `/src/**` and `src\**` all as `src/**`. */
export function tidyGlob(written: string): string {
  return written
    .replace(WINDOWS_SEPARATOR, "/")
    .replace(/^(!?)\.?\/(?=.)/, "$1")
    .replace(/\/$/, "/**");
}
