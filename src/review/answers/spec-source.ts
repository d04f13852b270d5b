// Lets a finding quote the spec, which is the only place of a requirement that has no code.
import { posix } from "node:path";
import type { Place } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import { splitLines } from "../../support/text.js";
import { type Source, withoutWhitespace } from "../anchor.js";
import type { SourceLookup } from "./quote.js";

const SPEC_FILE = "(spec)";

/** The spec is found under its path if the head has it, and is otherwise called `(spec)`. */
export function withSpec(lookup: SourceLookup, spec: Snapshot["spec"]): SourceLookup {
  if (!spec) return lookup;
  const inTree = lookup(spec.source, "new");
  const isInTree =
    inTree && withoutWhitespace(inTree.lines.join("")) === withoutWhitespace(spec.text);
  const source: Source = isInTree
    ? inTree
    : { file: SPEC_FILE, side: "new", lines: splitLines(spec.text), outline: [] };
  return (file, side) => lookup(file, side) ?? (namesSpec(file, spec) ? source : undefined);
}

export function isInSpec({ file }: Pick<Place, "file">, { spec }: Snapshot): boolean {
  if (!spec) return false;
  // `--spec` may be absolute or relative to any folder, so either path may be the longer one.
  const given = posix.normalize(spec.source.replaceAll("\\", "/")).replace(/^(\.\.\/)+/, "");
  return file === SPEC_FILE || `/${given}`.endsWith(`/${file}`) || file.endsWith(`/${given}`);
}

/** A model may cite the spec by any path, so only the file's name is compared. */
function namesSpec(file: string, { source }: NonNullable<Snapshot["spec"]>): boolean {
  return (
    file === SPEC_FILE || posix.basename(file) === posix.basename(source.replaceAll("\\", "/"))
  );
}
