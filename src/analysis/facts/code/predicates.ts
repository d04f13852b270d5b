import { unique, uniqueBy } from "../../../core/lists.js";
import { cap, type PredicateFact } from "../../../core/map.js";
import { isTestPath } from "../../../core/path-kinds.js";
import { splitLines } from "../../../core/text.js";
import type { Unit } from "../../imports/codebase.js";
import { type Branching, branchingsWith } from "../../syntax/branchings.js";
import { holds } from "../../syntax/nodes.js";
import { hasWord, isDistinctive } from "../../syntax/words.js";
import { type Inquiry, inBatches, ranked, siteOf } from "./inquiry.js";
import { familyOf } from "./mentions.js";
import { isValueOf, siteWords, type VariantType } from "./variant-types.js";

/** A place that branches on a type. */
export interface VariantSite extends Branching {
  user: Unit;
  /** The type's values among its labels. */
  listed: string[];
  /** More than the values themselves ties it to the type. */
  isTied: boolean;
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
  const paths = await filesToRead(type, inquiry);
  const sites = await inBatches(paths, inquiry.subject.signal, (path) =>
    sitesIn(path, type, inquiry),
  );
  return { ...type, sites: sites.flat() };
}

/** Those with the most of the type's values come first. */
async function filesToRead(type: VariantType, { mentions, codebases }: Inquiry): Promise<string[]> {
  const hits = unique(siteWords(type).flatMap((word) => [...mentions.byFile(word).keys()]));
  const related = hits.filter((path) => familyOf(path) === familyOf(type.file));
  const paths = unique([type.file, ...related.slice(0, MOST_READ_FILES)]);
  const scored = paths.map(async (path) => {
    const text = (await codebases.new.read(path)) ?? "";
    const present = type.values.filter((value) => hasWord(text, value)).length;
    const isNamed = present > 0 && hasWord(text, type.declaration.word);
    return { path, score: present + (isNamed ? TELLING_VALUES : 0) - Number(isTestPath(path)) / 2 };
  });
  const likely = (await Promise.all(scored)).filter(({ score }) => score > 0);
  const most = MOST_PARSED_FILES[type.added.length > 0 ? "extended" : "tested"];
  return ranked(likely, ({ score }) => score)
    .slice(0, most)
    .map(({ path }) => path);
}

async function sitesIn(path: string, type: VariantType, inquiry: Inquiry): Promise<VariantSite[]> {
  const user = await inquiry.codebases.new.unit(path);
  const parsed = await user?.parsed();
  if (!user || !parsed || (await hasNamesake(user, type, inquiry))) return [];
  const namesType = hasWord(user.text, type.declaration.word);

  return branchingsWith(parsed, type.values).flatMap((branching) => {
    const labels = branching.labels.filter((label) => isValueOf(label, type));
    const listed = unique(labels.map((label) => label.value));
    const isOwnList = path === type.file && holds(type.declaration, branching.start);
    const isCollection = branching.form === "table" || branching.form === "list";
    const hasStrangers = labels.length < branching.labels.length;
    if (listed.length === 0 || (isCollection && (isOwnList || hasStrangers || listed.length < 2)))
      return [];

    const isTied =
      labels.every((label) => label.qualifier || (!label.quoted && isDistinctive(label.value))) ||
      (isCollection ? isDeclaredWith(user, branching, type) : namesType);
    if (!isTied && listed.length < Math.min(TELLING_VALUES, type.values.length - type.added.length))
      return [];
    return [
      { ...branching, hasDefault: branching.hasDefault || hasStrangers, user, listed, isTied },
    ];
  });
}

/** Whether the type's name means another type in this file. */
async function hasNamesake(
  user: Unit,
  type: VariantType,
  { resolvers }: Inquiry,
): Promise<boolean> {
  const { word } = type.declaration;
  if (user.path === type.file || !hasWord(user.text, word)) return false;
  if (user.named(word).some((each) => each.variants?.length)) return true;
  const target = await resolvers.new.use({ route: [word], line: 0 }, user, user.path);
  const isElsewhere = target.state === "declared" && target.file !== type.file;
  return (
    target.state === "foreign" ||
    (isElsewhere && target.declarations.some((each) => each.variants?.length))
  );
}

/** `Record<Status, string>` on the line that opens a table. */
function isDeclaredWith(user: Unit, { start }: Branching, type: VariantType): boolean {
  return hasWord(splitLines(user.text)[start - 1] ?? "", type.declaration.word);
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
  const listedSites = items.map(({ user, start, form, listed, isTied }) => {
    const accepts = form === "unequal" ? values.filter((value) => !listed.includes(value)) : listed;
    const site = siteOf(user.path, start, splitLines(user.text)[start - 1] ?? "", !isTied);
    return { ...site, accepts: accepts.slice(0, MOST_LISTED_VALUES) };
  });
  return {
    type: declaration.name,
    values: values.slice(0, MOST_LISTED_VALUES),
    added: added.slice(0, MOST_LISTED_VALUES),
    sites: { items: listedSites, omitted },
  };
}
