import type { Unit } from "../../imports/codebase.js";
import type { Declaration } from "../../syntax/declarations.js";
import { field, fieldText, holds, linesOf, type SgNode } from "../../syntax/nodes.js";
import { wordsIn } from "../../syntax/words.js";
import { type FileChange, isEdited } from "./file-changes.js";
import type { VariantType } from "./variant-types.js";

const STRING = /(["'])(.*?)\1/g;
/** A sign of a union of strings that needs no parsing. */
const UNION = String.raw`["']\s*\|\s*["']|Literal\[`;
/** All that may stand in a union's type beside its strings. */
const FRAME_WORD = /^(?:null|undefined|None|Optional|Literal|typing)$/;

/** The unions with no name that the change extends, such as `status: "open" | "paid"`. */
export async function extendedFields(change: FileChange): Promise<VariantType[]> {
  const { source, before, after } = change;
  if (!before || !after) return [];
  const edited = (await unionFieldsIn(after)).filter((each) => isEdited(source, each.declaration));
  const earlier = edited.length > 0 ? await unionFieldsIn(before) : [];
  return edited.flatMap((type) => {
    const old = earlier.find(({ declaration }) => declaration.name === type.declaration.name);
    const added = old ? type.values.filter((value) => !old.values.includes(value)) : [];
    return added.length > 0 ? [{ ...type, added }] : [];
  });
}

async function unionFieldsIn(unit: Unit): Promise<VariantType[]> {
  const parsed = new RegExp(UNION).test(unit.text) ? await unit.parsed() : undefined;
  const nodes = parsed?.find(parsed.language.typedFields ?? [], UNION) ?? [];
  return nodes.flatMap((node) => unionFieldOf(node, unit) ?? []);
}

function unionFieldOf(node: SgNode, unit: Unit): VariantType | undefined {
  const type = fieldText(node, "type") ?? "";
  const strings = [...type.matchAll(STRING)];
  const isUnion = wordsIn(type.replace(STRING, "")).every((word) => FRAME_WORD.test(word));
  const word = field("name", "left")(node)[0]?.text();
  const lines = linesOf(node);
  const holder = unit.declarations.findLast(
    (each) => each.kind !== "value" && holds(each, lines.start),
  );
  if (!isUnion || strings.length < 2 || !word || holder?.kind !== "type") return undefined;

  const name = `${holder.name}.${word}`;
  const place = { ...lines, line: lines.start };
  const declaration: Declaration = { name, word, kind: "value", level: "member", ...place };
  return {
    file: unit.path,
    declaration,
    values: strings.map(([, , value = ""]) => value),
    added: [],
    quote: strings[0]?.[1],
    field: { word, holder: holder.word, file: unit.path },
  };
}
