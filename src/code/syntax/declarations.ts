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
  signature?: Signature;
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

/** The nodes of one declaration. */
interface DeclarationSyntax {
  language: Language;
  node: SgNode;
  name: SgNode;
  /** Its function, which is `node` itself unless the function is assigned to the name. */
  callable?: SgNode;
}

const NAME_FIELD = field("name");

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

/** A copy with every detail read, so that it does not keep the syntax tree in memory. */
export function withoutTree(structure: Structure): Structure {
  const declarations = structure.declarations.map((each): Declaration => {
    const { line, header, signature, variants, isPrivate, isOpaque } = each;
    return { ...each, line, header, signature, variants, isPrivate, isOpaque };
  });
  return { ...structure, declarations };
}

function declaredBy(
  node: SgNode,
  rule: DeclarationRule,
  language: Language,
  outer: Enclosing | undefined,
): Declaration[] {
  const callable = rule.kind === "function" ? node : language.assignedFunction?.(node);
  if (outer?.isScope && !callable && rule.kind === "value") return [];

  const owner = language.owner?.(node) ?? outer?.name;
  const sharedLevel = owner || rule.member ? "member" : "module";
  const level = outer?.isScope ? "local" : sharedLevel;
  return (rule.name ?? NAME_FIELD)(node).map(
    (name) => new ParsedDeclaration({ language, node, name, callable }, rule, owner, level),
  );
}

/** Reading the syntax tree is slow, and few declarations are looked at closely, so it waits. */
class ParsedDeclaration implements Declaration {
  readonly name: string;
  readonly kind: Span["kind"];
  readonly start: number;
  readonly end: number;
  readonly word: string;
  readonly owner?: string;
  readonly level: Declaration["level"];
  readonly isVariant?: boolean;
  readonly isConstructor?: boolean;
  readonly #syntax: DeclarationSyntax;
  #variants?: string[];
  #signature?: Signature;
  #isOpaque?: boolean;

  constructor(
    syntax: DeclarationSyntax,
    rule: DeclarationRule,
    owner: string | undefined,
    level: Declaration["level"],
  ) {
    const { language, node, name, callable } = syntax;
    const word = name.text();
    const { start, end } = linesOf(rule.variant ? name : withWrappers(node, language));
    const isNamedAsOwner = language.implicitSelf && word === owner?.split(".").at(-1);
    this.name = owner ? `${owner}.${word}` : word;
    this.kind = callable ? "function" : rule.kind;
    this.start = start;
    this.end = end;
    this.word = word;
    this.owner = owner;
    this.level = level;
    this.isVariant = rule.variant;
    this.isConstructor = callable && (word === language.constructorName || isNamedAsOwner);
    this.#syntax = syntax;
  }

  get line(): number {
    return lineOf(this.#syntax.name);
  }

  get header(): string | undefined {
    const { node, callable } = this.#syntax;
    return callable && headerOf(node, callable, this.word);
  }

  get signature(): Signature | undefined {
    const { language, callable } = this.#syntax;
    return (this.#signature ??=
      callable && language.signature?.(callable, this.level === "member"));
  }

  get variants(): string[] | undefined {
    const { language, node, callable } = this.#syntax;
    return (this.#variants ??= callable ? undefined : language.variants?.(node));
  }

  set variants(values: string[] | undefined) {
    this.#variants = values;
  }

  get isPrivate(): boolean | undefined {
    return this.#syntax.language.isPrivate?.(this.#syntax.node, this.word);
  }

  get isOpaque(): boolean | undefined {
    return (this.#isOpaque ??= this.#syntax.language.isOpaque?.(this.#syntax.node));
  }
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
