import type { Span } from "../../core/change.js";
import { groupBy } from "../../support/lists.js";
import type { DeclarationRule, Language } from "./language.js";
import { child, field, kindOf, lineOf, linesOf, type SgNode } from "./nodes.js";
import type { ParsedSource } from "./parse.js";
import type { Signature } from "./signature.js";

export interface Declaration extends Span {
  /** The last part of `name`. */
  word: string;
  /** The rest of `name`. */
  owner?: string;
  /** The line of its name. */
  line: number;
  /** Who can name it: the module's users, its owner's users, or one function. */
  level: "module" | "member" | "local";
  /** A function from its name to its body, without white space. */
  header?: string;
  signature?: Signature;
  variants?: string[];
  isVariant?: boolean;
  isConstructor?: boolean;
  isPrivate?: boolean;
  isOpaque?: boolean;
}

export interface Structure {
  /** In source order, so that each comes after what holds it. */
  declarations: Declaration[];
  /** The grammar could not read all of the file, so a declaration may be missing. */
  damaged: boolean;
}

/** A declaration or a function that the walk is inside. */
interface Holder {
  end: number;
  name?: string;
  isScope: boolean;
}

export function structureOf(parsed: ParsedSource): Structure {
  const { language } = parsed;
  const declarations: Declaration[] = [];
  const holders: Holder[] = [];
  let damaged = false;

  const kinds = [...Object.keys(language.declarations), ...language.scopes, "ERROR"];
  for (const node of parsed.find(kinds)) {
    const kind = kindOf(node);
    damaged ||= kind === "ERROR";
    const { start, end } = node.range();
    while ((holders.at(-1)?.end ?? Infinity) <= start.index) holders.pop();

    const rule = language.declarations[kind];
    const outer = holders.at(-1);
    const found = rule ? declaredBy(node, rule, language, outer) : [];
    if (!rule?.holderOnly) declarations.push(...found);
    holders.push({
      end: end.index,
      name: found[0]?.name ?? outer?.name,
      isScope: language.scopes.includes(kind) || (outer?.isScope ?? false),
    });
  }
  return { declarations: withVariants(declarations), damaged };
}

function declaredBy(
  node: SgNode,
  rule: DeclarationRule,
  language: Language,
  outer: Holder | undefined,
): Declaration[] {
  const callable = rule.kind === "function" ? node : language.heldFunction?.(node);
  const kind = callable ? "function" : rule.kind;
  if (outer?.isScope && kind === "value") return [];

  const owner = language.owner?.(node) ?? outer?.name;
  const sharedLevel = owner || rule.member ? "member" : "module";
  const level = outer?.isScope ? "local" : sharedLevel;
  const names = (rule.name ?? field("name"))(node);
  return names.map((name) => {
    const word = name.text();
    const isNamedAsOwner = language.implicitSelf && word === owner?.split(".").at(-1);
    return {
      name: owner ? `${owner}.${word}` : word,
      kind,
      ...linesOf(rule.variant ? name : withWrappers(node, language)),
      word,
      owner,
      line: lineOf(name),
      level,
      header: callable && headerOf(node, callable, word),
      signature: callable && language.signature?.(callable, level === "member"),
      variants: callable ? undefined : language.variants?.(node),
      isVariant: rule.variant,
      isConstructor: kind === "function" && (word === language.constructorName || isNamedAsOwner),
      isPrivate: language.isPrivate?.(node, word),
      isOpaque: language.isOpaque?.(node),
    };
  });
}

function withWrappers(node: SgNode, language: Language): SgNode {
  const parent = language.wrappers && node.parent();
  return parent && language.wrappers?.includes(kindOf(parent)) ? parent : node;
}

function headerOf(node: SgNode, callable: SgNode, word: string): string {
  const body = callable.field("body") ?? child("function_body")(callable)[0];
  const text = node.text();
  const head = text.slice(0, text.length - (body?.text().length ?? 0));
  // A formatter adds and drops the comma before a closing bracket as it wraps lines.
  return head.slice(Math.max(0, head.indexOf(word))).replace(/\s+|,\s*(?=[)}])/g, "");
}

function withVariants(declarations: Declaration[]): Declaration[] {
  const variants = declarations.filter((each) => each.isVariant);
  const byOwner = groupBy(variants, (each) => each.owner);
  for (const declaration of declarations) {
    const own = byOwner.get(declaration.name);
    if (own && declaration.kind === "type") declaration.variants = own.map((each) => each.word);
  }
  return declarations;
}
