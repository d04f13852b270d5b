// Extracts the declarations of a parsed file, with their qualified names and signatures.
import type { Span } from "../../core/change.js";
import { groupBy } from "../../support/lists.js";
import type { DeclarationRule, Language } from "./language.js";
import { child, field, kindOf, lineOf, linesOf, type SgNode } from "./nodes.js";
import type { ParsedSource } from "./parse.js";
import type { Signature } from "./signature.js";

export interface Declaration extends Span {
  /** The unqualified name, which is the last part of `name`. */
  word: string;
  /** The qualified name of the enclosing declaration, which is the rest of `name`. */
  owner?: string;
  /** The line of its name. */
  line: number;
  /** Whether it is a top-level name, a member of its owner, or local to one function. */
  level: "module" | "member" | "local";
  /** A function's text from its name up to its body, with the white space removed. */
  header?: string;
  /** Few are needed and each is slow to read, so this getter reads it from the syntax tree. */
  readonly signature?: Signature;
  variants?: string[];
  isVariant?: boolean;
  isConstructor?: boolean;
  isPrivate?: boolean;
  isOpaque?: boolean;
}

export interface Structure {
  /** These are in source order, so each comes after the declaration that encloses it. */
  declarations: Declaration[];
  /** The file has syntax errors, so a declaration may be missing. */
  hasSyntaxErrors: boolean;
}

/** A declaration or a scope that encloses the current node. */
interface Enclosing {
  end: number;
  name?: string;
  isScope: boolean;
}

export function structureOf(parsed: ParsedSource): Structure {
  const { language } = parsed;
  const declarations: Declaration[] = [];
  const enclosing: Enclosing[] = [];
  let hasSyntaxErrors = false;

  const kinds = [...Object.keys(language.declarations), ...language.scopes, "ERROR"];
  for (const node of parsed.find(kinds)) {
    const kind = kindOf(node);
    hasSyntaxErrors ||= kind === "ERROR";
    const { start, end } = node.range();
    while ((enclosing.at(-1)?.end ?? Infinity) <= start.index) enclosing.pop();

    const rule = language.declarations[kind];
    const outer = enclosing.at(-1);
    const found = rule ? declaredBy(node, rule, language, outer) : [];
    if (!rule?.qualifierOnly) declarations.push(...found);
    enclosing.push({
      end: end.index,
      name: found[0]?.name ?? outer?.name,
      isScope: language.scopes.includes(kind) || (outer?.isScope ?? false),
    });
  }
  return { declarations: withVariants(declarations), hasSyntaxErrors };
}

/** A copy with every signature read, so that it does not keep the syntax tree in memory. */
export function withoutTree(structure: Structure): Structure {
  return { ...structure, declarations: structure.declarations.map((each) => ({ ...each })) };
}

function declaredBy(
  node: SgNode,
  rule: DeclarationRule,
  language: Language,
  outer: Enclosing | undefined,
): Declaration[] {
  const callable = rule.kind === "function" ? node : language.assignedFunction?.(node);
  const kind = callable ? "function" : rule.kind;
  if (outer?.isScope && kind === "value") return [];

  const owner = language.owner?.(node) ?? outer?.name;
  const sharedLevel = owner || rule.member ? "member" : "module";
  const level = outer?.isScope ? "local" : sharedLevel;
  const names = (rule.name ?? field("name"))(node);
  let signature: Signature | undefined;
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
      variants: callable ? undefined : language.variants?.(node),
      isVariant: rule.variant,
      isConstructor: kind === "function" && (word === language.constructorName || isNamedAsOwner),
      isPrivate: language.isPrivate?.(node, word),
      isOpaque: language.isOpaque?.(node),
      get signature() {
        return (signature ??= callable && language.signature?.(callable, level === "member"));
      },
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
