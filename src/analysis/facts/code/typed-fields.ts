import { isTestPath } from "../../../core/path-kinds.js";
import type { Unit } from "../../imports/codebase.js";
import { holds } from "../../syntax/nodes.js";
import { escapeRegExp, hasWord } from "../../syntax/words.js";
import { type Inquiry, ranked } from "./inquiry.js";
import { familyOf } from "./mentions.js";
import type { TypedField, VariantType } from "./variant-types.js";

const MOST_HOLDER_FILES = 6;

/** The fields that are declared with a union of strings. */
export async function fieldsOf(type: VariantType, inquiry: Inquiry): Promise<TypedField[]> {
  if (type.field) return [type.field];
  if (!type.quote) return [];
  const { word } = type.declaration;
  const wrappers = String.raw`(?:(?:Optional|Mapped|Required|NotRequired)\[)*`;
  const pattern = new RegExp(
    String.raw`([\w$]+)[?!]?\s*:\s*${wrappers}["']?${escapeRegExp(word)}(?![\w$[.])`,
  );
  const files = [...inquiry.mentions.byFile(word)].filter(
    ([path, hits]) =>
      familyOf(path) === familyOf(type.file) && hits.some(({ text }) => pattern.test(text)),
  );
  const nearest = ranked(files, ([path]) => Number(path === type.file) - Number(isTestPath(path)));
  const fields = nearest.slice(0, MOST_HOLDER_FILES).map(async ([file, hits]) => {
    const unit = await inquiry.codebases.new.unit(file);
    if (!unit || (await hasNamesake(unit, type, inquiry))) return [];
    // A constructor's parameters become fields, and those of other functions do not.
    const spans = unit.declarations.filter((each) => each.kind !== "value" && !each.isConstructor);
    return hits.flatMap(({ text, line }) => {
      const name = pattern.exec(text)?.[1];
      const holder = spans.findLast((each) => holds(each, line));
      return name && holder?.kind === "type" ? [{ word: name, holder: holder.word, file }] : [];
    });
  });
  return (await Promise.all(fields)).flat();
}

/** Whether a file declares or imports a type that has one of these fields. */
export async function knowsHolder(
  user: Unit,
  fields: TypedField[],
  { resolvers }: Inquiry,
): Promise<boolean> {
  for (const { holder, file } of fields) {
    if (file === user.path) return true;
    if (!hasWord(user.text, holder)) continue;
    const target = await resolvers.new.use({ route: [holder], line: 0 }, user, user.path);
    if (target.state === "declared" && target.file === file) return true;
  }
  return false;
}

/** Whether the type's name means another type in this file. */
export async function hasNamesake(
  user: Unit,
  type: VariantType,
  { resolvers }: Inquiry,
): Promise<boolean> {
  const { word } = type.declaration;
  if (type.field || user.path === type.file || !hasWord(user.text, word)) return false;
  if (user.named(word).some((each) => each.variants?.length)) return true;
  const target = await resolvers.new.use({ route: [word], line: 0 }, user, user.path);
  const isElsewhere = target.state === "declared" && target.file !== type.file;
  return (
    target.state === "foreign" ||
    (isElsewhere && target.declarations.some((each) => each.variants?.length))
  );
}
