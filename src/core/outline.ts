/** A named declaration and the lines that it spans. */
export interface Span {
  /** Qualified by what holds it: `Cart.total`. */
  name: string;
  kind: "function" | "type" | "value";
  start: number;
  end: number;
}

/** The innermost declaration that holds a line. */
export function enclosingSpan(outline: readonly Span[], line: number): Span | undefined {
  let innermost: Span | undefined;
  for (const span of outline) {
    if (line < span.start || line > span.end) continue;
    if (!innermost || span.end - span.start < innermost.end - innermost.start) innermost = span;
  }
  return innermost;
}
