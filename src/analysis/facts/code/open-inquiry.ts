import type { ChangedSource } from "../../../core/change.js";
import { openCodebases } from "../../imports/codebase.js";
import { Resolver } from "../../imports/resolver.js";
import { moduleSystemOf } from "../../imports/systems.js";
import type { Subject } from "../../subject.js";
import { languageNameOf } from "../../syntax/text-outline.js";
import { fileChangeOf } from "./file-changes.js";
import { isGone } from "./importers.js";
import { type Inquiry, inBatches } from "./inquiry.js";
import { Mentions } from "./mentions.js";
import { isAsset } from "./wanted.js";

const MOST_EXCLUDED_FILES = 10;

/** Parses both sides of the changed files. */
export async function openInquiry(subject: Subject): Promise<Inquiry> {
  const codebases = openCodebases(subject);
  const sources = sourcesToParse(subject);
  const changes = await inBatches(sources, subject.signal, (each) => fileChangeOf(each, codebases));
  const paths = sources.flatMap(({ path, oldPath }) => [path, oldPath ?? path]);
  // Any script may import an asset that has gone.
  if (subject.sources.some((source) => isGone(source) && isAsset(source.path))) {
    paths.push("any.js");
  }
  return {
    subject,
    codebases,
    resolvers: { old: new Resolver(codebases.old), new: new Resolver(codebases.new) },
    changes: new Map(changes.map((change) => [change.source.path, change])),
    mentions: new Mentions(subject.trees.new, paths),
  };
}

/** Nobody reads a generated file, but written code that uses it breaks all the same. */
function sourcesToParse({ sources, reviewed }: Subject): ChangedSource[] {
  const isReviewed = new Set(reviewed);
  const excluded = sources.filter(
    (source) => !isReviewed.has(source) && source.status !== "added" && moduleSystemOf(source.path),
  );
  return [...reviewed, ...excluded.slice(0, MOST_EXCLUDED_FILES)].filter(
    ({ path, kind }) => kind === "text" && languageNameOf(path),
  );
}
