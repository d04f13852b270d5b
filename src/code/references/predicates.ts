// Finds the places that branch on an enum or a union, and the values that each accepts.
import { cap, type PredicateFact } from "../../core/map.js";
import { isTestPath } from "../../core/path-kinds.js";
import { unique, uniqueBy } from "../../support/lists.js";
import { splitLines } from "../../support/text.js";
import type { SourceFile } from "../resolve/codebase.js";
import { type Branching, branchingsWith, type Label } from "../syntax/branches.js";
import { containsLine, hasWord, isDistinctive, wordsIn } from "../syntax/nodes.js";
import { inBatches, ranked, type ReferenceContext, siteOf } from "./context.js";
import { familyOf } from "./mentions.js";
import {
  fieldsOf,
  meansAnotherType,
  isValueOf,
  usesOwnerType,
  siteWords,
  type TypedField,
  type VariantType,
} from "./variants.js";

/** A place that branches on a type. */
export interface VariantSite extends Branching {
  user: SourceFile;
  /** The values of the type that it lists. */
  listed: string[];
  /**
   * It certainly tests this type, since it names the type or lists values that only the type has.
   */
  isCertain: boolean;
  /** Only its values, or the name of the field that it tests, suggest that it tests this type. */
  byName: boolean;
}

/** An enum or a union, together with the places that branch on it. */
export interface Predicate extends VariantType {
  sites: VariantSite[];
}

const MAX_READ_FILES = 300;
const MAX_PARSED_FILES = { extended: 40, tested: 8 };
const MAX_LISTED_SITES = 12;
const MAX_LISTED_VALUES = 40;
/** This many of a type's values in one place are unlikely to be a coincidence. */
const MIN_MATCHING_VALUES = 3;

export async function predicateOf(
  type: VariantType,
  context: ReferenceContext,
): Promise<Predicate> {
  const fields = await fieldsOf(type, context);
  const paths = await filesToRead(type, fields, context);
  const sites = await inBatches(paths, context.input.signal, (path) =>
    sitesIn(path, type, fields, context),
  );
  return { ...type, sites: sites.flat() };
}

/** Chooses the files to parse, starting with those that contain the most values of the type. */
async function filesToRead(
  type: VariantType,
  fields: TypedField[],
  { mentions, codebases }: ReferenceContext,
): Promise<string[]> {
  const hits = unique(siteWords(type).flatMap((word) => [...mentions.byFile(word).keys()]));
  const related = hits.filter((path) => familyOf(path) === familyOf(type.file));
  const paths = unique([type.file, ...related.slice(0, MAX_READ_FILES)]);
  const names = unique([type.declaration.word, ...fields.map(({ word }) => word)]);
  const scored = paths.map(async (path) => {
    const text = (await codebases.new.read(path)) ?? "";
    const present = type.values.filter((value) => hasWord(text, value)).length;
    const isNamed = present > 0 && names.some((name) => hasWord(text, name));
    return {
      path,
      score: present + (isNamed ? MIN_MATCHING_VALUES : 0) - Number(isTestPath(path)) / 2,
    };
  });
  const likely = (await Promise.all(scored)).filter(({ score }) => score > 0);
  const limit = MAX_PARSED_FILES[type.added.length > 0 ? "extended" : "tested"];
  return ranked(likely, ({ score }) => score)
    .slice(0, limit)
    .map(({ path }) => path);
}

async function sitesIn(
  path: string,
  type: VariantType,
  fields: TypedField[],
  context: ReferenceContext,
): Promise<VariantSite[]> {
  const user = await context.codebases.new.sourceFile(path);
  const parsed = await user?.parsed();
  if (!user || !parsed || (await meansAnotherType(user, type, context))) return [];

  const sites: VariantSite[] = [];
  for (const branching of branchingsWith(parsed, type.values)) {
    const labels = branching.labels.filter((label) => isValueOf(label, type));
    const listed = unique(labels.map((label) => label.value));
    const hasOtherLabels = labels.length < branching.labels.length;
    const isOwnList = path === type.file && containsLine(type.declaration, branching.start);
    const isDoubtful = isOwnList || hasOtherLabels || listed.length < 2;
    if (listed.length === 0 || (isCollection(branching) && isDoubtful)) continue;

    const isCertain =
      labels.every((label) => isOwnConstant(label, type)) || namesType(user, branching, type);
    const tested = fields.filter(({ word }) => word === nameTestedBy(branching));
    const isSuggested = tested.length > 0 || listed.length >= minMatchingValues(type);
    // A site that also lists strings from outside the union is testing some wider type.
    if (!isCertain && (!isSuggested || (hasOtherLabels && type.quote))) continue;
    const byName = !isCertain && !(await usesOwnerType(user, tested, context));
    const hasDefault = branching.hasDefault || hasOtherLabels;
    sites.push({ ...branching, hasDefault, user, listed, isCertain, byName });
  }
  return sites;
}

/**
 * How many values a site must list to suggest the type. An inline union always needs the full
 * number, since two strings such as `up` and `down` may be the values of many fields.
 */
function minMatchingValues({ field, values, added }: VariantType): number {
  return field ? MIN_MATCHING_VALUES : Math.min(MIN_MATCHING_VALUES, values.length - added.length);
}

function isCollection({ form }: Branching): boolean {
  return form === "table" || form === "list";
}

/**
 * Whether a label can only belong to this type. That is never so for a union of strings, because
 * any object may have a key with the same spelling.
 */
function isOwnConstant({ qualifier, quoted, value }: Label, type: VariantType): boolean {
  return !type.quote && (qualifier !== undefined || (!quoted && isDistinctive(value)));
}

/**
 * Whether the file names the type. A table must do so on its first line, as in `Record<Status, …>`.
 */
function namesType(user: SourceFile, branching: Branching, type: VariantType): boolean {
  if (type.field) return false;
  const text = isCollection(branching) ? splitLines(user.text)[branching.start - 1] : user.text;
  return hasWord(text ?? "", type.declaration.word);
}

/**
 * Returns the last name in the tested expression: `status` for `order.status` or `order["status"]`.
 */
function nameTestedBy({ tested = "" }: Branching): string | undefined {
  return wordsIn(tested).at(-1);
}

export function predicateFact({ declaration, values, added, sites }: Predicate): PredicateFact {
  const byReach = ranked(
    sites,
    (site) => site.listed.length - Number(isTestPath(site.user.path)) * 1000,
  );
  const { items, omitted } = cap(
    uniqueBy(byReach, (site) => `${site.user.path}\0${site.start}\0${site.listed.join()}`),
    MAX_LISTED_SITES,
  );
  const listedSites = items.map(({ user, start, form, listed, byName }) => {
    const accepts = form === "unequal" ? values.filter((value) => !listed.includes(value)) : listed;
    const site = siteOf(user.path, start, splitLines(user.text)[start - 1] ?? "", byName);
    return { ...site, accepts: accepts.slice(0, MAX_LISTED_VALUES) };
  });
  return {
    type: declaration.name,
    values: values.slice(0, MAX_LISTED_VALUES),
    added: added.slice(0, MAX_LISTED_VALUES),
    sites: { items: listedSites, omitted },
  };
}
