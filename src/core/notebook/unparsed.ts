// Separates the outputs from the rest of a notebook that has conflict markers or an old format.

/** A conflict marker, the start of a cell's outputs, a string, a bracket, or other text in a line. */
const TOKEN =
  /^([<|=>]{7}).*|("outputs"\s*:\s*\[)|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|[[\]]|[^"[\]\n]+/gm;

/** Deletes the other part, and keeps every line break. Conflict markers belong to the rest. */
export function partOfUnparsed(text: string, part: "outputs" | "rest"): string {
  // The number of open brackets within a cell's outputs.
  let depth = 0;
  let depthAtConflict = 0;
  return text.replace(TOKEN, (token, marker?: string, opening?: string) => {
    const wasInOutputs = depth > 0;
    // Each side of a conflict continues the text before the conflict.
    if (marker?.startsWith("<")) depthAtConflict = depth;
    else if (marker && !marker.startsWith(">")) depth = depthAtConflict;
    else if (opening || (wasInOutputs && token === "[")) depth++;
    else if (wasInOutputs && token === "]") depth--;
    const isOutput = wasInOutputs && depth > 0 && !marker;
    return isOutput === (part === "outputs") ? token : token.replace(/[^\n]+/g, "");
  });
}
