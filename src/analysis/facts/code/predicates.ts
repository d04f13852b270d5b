import { unique, uniqueBy } from "../../../core/lists.js";
import { cap, type PredicateFact } from "../../../core/map.js";
import { isTestPath } from "../../../core/path-kinds.js";
import { splitLines } from "../../../core/text.js";
import type { Unit } from "../../imports/codebase.js";
import { type Branching, branchingsWith } from "../../syntax/branchings.js";
import type { Label } from "../../syntax/labels.js";
import { holds } from "../../syntax/nodes.js";
import { hasWord, isDistinctive, wordsIn } from "../../syntax/words.js";
import { type Inquiry, inBatches, ranked, siteOf } from "./inquiry.js";
import { familyOf } from "./mentions.js";
import { fieldsOf, hasNamesake, knowsHolder } from "./typed-fields.js";
import { isValueOf, siteWords, type TypedField, type VariantType } from "./variant-types.js";

/** A place that branches on a type. */
export interface VariantSite extends Branching {
  user: Unit;
  /** The type's values among its labels. */
  listed: string[];
  /** It names the type, or has values that can belong to no other. */
  isTied: boolean;
  /** Only its values, or the name of the field that it tests, suggest the type. */
  byName: boolean;
}

export interface Predicate extends VariantType {
  sites: VariantSite[];
}

const MOST_READ_FILES = 300;
const MOST_PARSED_FILES = { extended: 40, tested: 8 };
const MOST_LISTED_SITES = 12;
const MOST_LISTED_VALUES = 40;
/** So many of a type's values in one place are no coincidence. */
const TELLING_VALUES = 3;

export async function predicateOf(type: VariantType, inquiry: Inquiry): Promise<Predicate> {
  const fields = await fieldsOf(type, inquiry);
  const paths = await filesToRead(type, fields, inquiry);
  const sites = await inBatches(paths, inquiry.subject.signal, (path) =>
    sitesIn(path, type, fields, inquiry),
  );
  return { ...type, sites: sites.flat() };
}

/** Those with the most of the type's values come first. */
async function filesToRead(
  type: VariantType,
  fields: TypedField[],
  { mentions, codebases }: Inquiry,
): Promise<string[]> {
  const hits = unique(siteWords(type).flatMap((word) => [...mentions.byFile(word).keys()]));
  const related = hits.filter((path) => familyOf(path) === familyOf(type.file));
  const paths = unique([type.file, ...related.slice(0, MOST_READ_FILES)]);
  const names = unique([type.declaration.word, ...fields.map(({ word }) => word)]);
  const scored = paths.map(async (path) => {
    const text = (await codebases.new.read(path)) ?? "";
    const present = type.values.filter((value) => hasWord(text, value)).length;
    const isNamed = present > 0 && names.some((name) => hasWord(text, name));
    return { path, score: present + (isNamed ? TELLING_VALUES : 0) - Number(isTestPath(path)) / 2 };
  });
  const likely = (await Promise.all(scored)).filter(({ score }) => score > 0);
  const most = MOST_PARSED_FILES[type.added.length > 0 ? "extended" : "tested"];
  return ranked(likely, ({ score }) => score)
    .slice(0, most)
    .map(({ path }) => path);
}

async function sitesIn(
  path: string,
  type: VariantType,
  fields: TypedField[],
  inquiry: Inquiry,
): Promise<VariantSite[]> {
  const user = await inquiry.codebases.new.unit(path);
  const parsed = await user?.parsed();
  if (!user || !parsed || (await hasNamesake(user, type, inquiry))) return [];

  const sites: VariantSite[] = [];
  for (const branching of branchingsWith(parsed, type.values)) {
    const labels = branching.labels.filter((label) => isValueOf(label, type));
    const listed = unique(labels.map((label) => label.value));
    const hasStrangers = labels.length < branching.labels.length;
    const isOwnList = path === type.file && holds(type.declaration, branching.start);
    const isDoubtful = isOwnList || hasStrangers || listed.length < 2;
    if (listed.length === 0 || (isCollection(branching) && isDoubtful)) continue;

    const isTied =
      labels.every((label) => isOwnConstant(label, type)) || namesType(user, branching, type);
    const tested = fields.filter(({ word }) => word === nameTestedBy(branching));
    const isSuggested = tested.length > 0 || listed.length >= tellingValuesOf(type);
    // Other strings beside a union's own belong to a wider type.
    if (!isTied && (!isSuggested || (hasStrangers && type.quote))) continue;
    const byName = !isTied && !(await knowsHolder(user, tested, inquiry));
    const hasDefault = branching.hasDefault || hasStrangers;
    sites.push({ ...branching, hasDefault, user, listed, isTied, byName });
  }
  return sites;
}

/** Two strings, such as `up` and `down`, may be the values of many fields. */
function tellingValuesOf({ field, values, added }: VariantType): number {
  return field ? TELLING_VALUES : Math.min(TELLING_VALUES, values.length - added.length);
}

function isCollection({ form }: Branching): boolean {
  return form === "table" || form === "list";
}

/** A key that is spelled like one of a union's strings may be any object's property. */
function isOwnConstant({ qualifier, quoted, value }: Label, type: VariantType): boolean {
  return !type.quote && (qualifier !== undefined || (!quoted && isDistinctive(value)));
}

/** A table must name the type on its first line, as in `Record<Status, string>`. */
function namesType(user: Unit, branching: Branching, type: VariantType): boolean {
  if (type.field) return false;
  const text = isCollection(branching) ? splitLines(user.text)[branching.start - 1] : user.text;
  return hasWord(text ?? "", type.declaration.word);
}

/** `status` of `order.status`, of `order["status"]` and of a variable of that name. */
function nameTestedBy({ subject = "" }: Branching): string | undefined {
  return wordsIn(subject).at(-1);
}

export function predicateFact({ declaration, values, added, sites }: Predicate): PredicateFact {
  const byReach = ranked(
    sites,
    (site) => site.listed.length - Number(isTestPath(site.user.path)) * 1000,
  );
  const { items, omitted } = cap(
    uniqueBy(byReach, (site) => `${site.user.path}\0${site.start}\0${site.listed.join()}`),
    MOST_LISTED_SITES,
  );
  const listedSites = items.map(({ user, start, form, listed, byName }) => {
    const accepts = form === "unequal" ? values.filter((value) => !listed.includes(value)) : listed;
    const site = siteOf(user.path, start, splitLines(user.text)[start - 1] ?? "", byName);
    return { ...site, accepts: accepts.slice(0, MOST_LISTED_VALUES) };
  });
  return {
    type: declaration.name,
    values: values.slice(0, MOST_LISTED_VALUES),
    added: added.slice(0, MOST_LISTED_VALUES),
    sites: { items: listedSites, omitted },
  };
}
