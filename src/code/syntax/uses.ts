// Finds where a parsed file uses given names, and how each use reaches its name.
import type { LineRange } from "../../core/change.js";
import { groupBy, unique } from "../../support/lists.js";
import type { Declaration } from "./declarations.js";
import type { Language } from "./language.js";
import {
  containsLine,
  field,
  kindOf,
  lineOf,
  linesOf,
  parts,
  selects,
  type SgNode,
} from "./nodes.js";
import { exactly, type ParsedSource } from "./parse.js";
import type { Arguments } from "./signature.js";

/** One use of a name. Declarations, local variables, comments and strings are not uses. */
export interface Use {
  word: string;
  line: number;
  role: "call" | "import" | "type" | "value";
  /**
   * What qualifies the name: nothing, the method's own object (`self`), dotted names that are not
   * variables (`name`), a type or module as in `Cart::new` (`scope`), or any other value.
   */
  via: "nothing" | "self" | "name" | "scope" | "value";
  /**
   * The dotted names that lead to it, ending in its own. It is absent if the object's type is
   * unknown.
   */
  route?: string[];
  call?: LineRange & { arguments?: Arguments; ignoresResult: boolean; isAwaited: boolean };
  /** The surrounding code expects that it may fail, or assigns to it. */
  guarded?: boolean;
}

/** An identifier, together with the object before its dot if it has one. */
interface Mention {
  name: SgNode;
  expression: SgNode;
  object?: string;
  scoped?: boolean;
}

/** A variable, with the range of offsets in which it is visible. */
interface Variable {
  word: string;
  from: number;
  to: number;
  isLocal: boolean;
  /** The dotted name of its type, if the code annotates it or calls a constructor. */
  type?: string[];
}

const MAX_MENTIONS_PER_WORD = 200;
/** Matches an object that consists of names alone, such as `a.b.c`. */
const DOTTED = /^[\p{L}_$][\p{L}\p{N}_$]*(?:\s*\??\.\s*[\p{L}\p{N}_$]+)*$/u;
const BARE_STATEMENT = /^(?:expression|defer|go)_statement$/;
const AWAIT = /^await(?:_expression)?$/;
/** Matches a comment that suppresses a checker's error on its own line or the next. */
const SUPPRESSION_COMMENT = /@ts-(?:expect-error|ignore)|type: *ignore|pylint: *disable/;

/** Matches a named type, with any pointer mark and type arguments, but not an array or a union. */
const PLAIN_TYPE = /^[*&]?([\w$.]+)(?:<.*>|\[[^\]]+\])?$/s;

export function usesIn(
  parsed: ParsedSource,
  declarations: Declaration[],
  words: Set<string>,
): Use[] {
  if (words.size === 0) return [];
  const { language } = parsed;
  const names = parsed.find(
    [...language.identifiers, ...(language.properties ?? [])],
    exactly(words),
  );
  const byWord = groupBy(names, (name) => name.text());
  const kept = [...byWord.values()].flatMap((same) => same.slice(0, MAX_MENTIONS_PER_WORD));
  const mentions = kept.flatMap((name) => mentionOf(name, language) ?? []);
  const heads = mentions.map((each) => (fieldRouteOf(each, language) ?? namesOf(each))[0] ?? "");
  const variables = variablesNamed(parsed, unique(heads), byWord);
  const lines = parsed.text.split("\n");

  const uses = mentions.flatMap((mention): Use[] => {
    const reach = reachOf(mention, language, variables, declarations);
    if (!reach) return [];
    const line = lineOf(mention.name);
    const ancestors = mention.expression.ancestors();
    const call = callOf(mention, language);
    const isSuppressed = SUPPRESSION_COMMENT.test(lines.slice(Math.max(0, line - 2), line).join());
    const guarded = isSuppressed || isGuarded(mention.expression, ancestors, language);
    const role = call ? "call" : roleOf(mention.name, ancestors, language);
    return [{ word: mention.name.text(), line, role, ...reach, call, guarded }];
  });
  return uses.sort((a, b) => a.line - b.line);
}

/** Lists the names that are called on the wanted lines, in source order. */
export function calleesOn(parsed: ParsedSource, isWanted: (lines: LineRange) => boolean): string[] {
  const { calls, members } = parsed.language;
  return parsed.findWithin(Object.keys(calls), isWanted).flatMap((call) => {
    const line = lineOf(call);
    const [callee] = isWanted({ start: line, end: line })
      ? (calls[kindOf(call)]?.callee(call) ?? [])
      : [];
    const [name] = callee ? (members[kindOf(callee)]?.name(callee) ?? [callee]) : [];
    return /^\.?([\w$]+)(?:<|$)/.exec(name?.text() ?? "")?.[1] ?? [];
  });
}

/** Returns the outermost of the `transparent` nodes around a node, or else the node itself. */
function unwrapped(node: SgNode, language: Language): SgNode {
  const parent = language.transparent && node.parent();
  const isWrapped = parent && language.transparent?.includes(kindOf(parent));
  return isWrapped ? unwrapped(parent, language) : node;
}

function mentionOf(name: SgNode, language: Language): Mention | undefined {
  const outer = unwrapped(name, language);
  const parent = outer.parent();
  if (!parent) return undefined;
  const kind = kindOf(parent);
  const member = language.members[kind];
  const object = member && selects(member.name, parent, outer) ? member.object(parent)[0] : null;
  if (object) return { name, expression: parent, object: object.text(), scoped: member?.scoped };

  const isReference =
    !language.properties?.includes(kindOf(name)) &&
    !selects(language.labels?.[kind], parent, name) &&
    !variableAt(name, language);
  return isReference ? { name, expression: name } : undefined;
}

/** Splits a mention into its dotted names. The list is empty if its object is not only names. */
function namesOf({ name, object }: Mention): string[] {
  if (object === undefined) return [name.text()];
  return DOTTED.test(object) ? [...object.split(/\s*\??\.\s*/), name.text()] : [];
}

/**
 * Turns `this.till.pay` into `till.pay`, in languages that declare a field like any other variable.
 */
function fieldRouteOf(
  mention: Mention,
  { implicitSelf, selfNames }: Language,
): string[] | undefined {
  const [head = "", ...rest] = namesOf(mention);
  return implicitSelf && selfNames?.includes(head) && rest.length > 1 ? rest : undefined;
}

/**
 * Finds the variables that have these names. Each search walks the whole tree, so the nodes that
 * are already `known` are reused.
 */
function variablesNamed(
  parsed: ParsedSource,
  heads: string[],
  known: Map<string, SgNode[]>,
): Map<string, Variable[]> {
  const { language } = parsed;
  const words = heads.filter((word) => word !== "" && !language.selfNames?.includes(word));
  const unknown = words.filter((word) => !known.has(word));
  const found = unknown.length > 0 ? parsed.find(language.identifiers, exactly(unknown)) : [];
  const again = words
    .flatMap((word) => known.get(word) ?? [])
    .filter((name) => language.identifiers.includes(kindOf(name)));
  const variables = [...again, ...found].flatMap((name) => variableAt(name, language) ?? []);
  return groupBy(variables, (variable) => variable.word);
}

/** Works out how a mention is qualified. Returns undefined for a local variable. */
function reachOf(
  mention: Mention,
  language: Language,
  variables: Map<string, Variable[]>,
  declarations: Declaration[],
): Pick<Use, "via" | "route"> | undefined {
  const names = namesOf(mention);
  const [head, ...rest] = names;
  if (mention.object !== undefined && language.selfNames?.includes(mention.object)) {
    const line = lineOf(mention.name);
    const method = declarations.findLast(
      (each) => each.level === "member" && containsLine(each, line),
    );
    const route = method?.owner ? [...method.owner.split("."), ...rest] : undefined;
    return { via: mention.scoped ? "scope" : "self", route };
  }
  if (mention.scoped) return { via: "scope", route: head ? names : undefined };
  const [fieldName, ...members] = fieldRouteOf(mention, language) ?? [];
  const fields = variables.get(fieldName ?? "")?.filter((variable) => !variable.isLocal);
  const fieldType = agreedType(fields ?? []);
  if (fieldType) return { via: "value", route: [...fieldType, ...members] };
  if (!head || (rest.length > 0 && language.selfNames?.includes(head))) return { via: "value" };

  const at = mention.name.range().start.index;
  const visible = (variables.get(head) ?? []).filter((each) => each.from <= at && at < each.to);
  const isLocal = visible.some((variable) => variable.isLocal);
  if (rest.length === 0) return isLocal ? undefined : { via: "nothing", route: names };

  const type = agreedType(visible);
  if (type) return { via: "value", route: [...type, ...rest] };
  return isLocal ? { via: "value" } : { via: "name", route: names };
}

function callOf({ name, expression }: Mention, language: Language): Use["call"] {
  // In some grammars one node is both the member access and the call.
  for (const callee of [unwrapped(name, language), unwrapped(expression, language)]) {
    const call = callee.parent();
    const rule = language.calls[kindOf(call)];
    if (!call || !rule || !selects(rule.callee, call, callee)) continue;
    const [list] = rule.arguments?.(call) ?? [];
    const around = kindOf(call.parent());
    return {
      ...linesOf(call),
      arguments: list && argumentsIn(list, language),
      ignoresResult: BARE_STATEMENT.test(around),
      isAwaited: AWAIT.test(around),
    };
  }
  return undefined;
}

function argumentsIn(list: SgNode, language: Language): Arguments | undefined {
  const nodes = parts(list).filter((node) => kindOf(node) !== "line_continuation");
  if (nodes.some((node) => kindOf(node) === "ERROR")) return undefined;
  const ways = nodes.map((node) => language.passing?.(node, nodes.length) ?? "position");
  return {
    positional: ways.filter((way) => way === "position").length,
    keywords: ways.flatMap((way) => (typeof way === "string" ? [] : [way.keyword])),
    spread: ways.includes("spread"),
  };
}

function roleOf(name: SgNode, ancestors: SgNode[], language: Language): Use["role"] {
  const kinds = ancestors.map(kindOf);
  if (kinds.some((kind) => language.imports?.includes(kind))) return "import";
  return kindOf(name) === "type_identifier" || kinds.includes("type") ? "type" : "value";
}

function isGuarded(expression: SgNode, ancestors: SgNode[], language: Language): boolean {
  const [parent] = ancestors;
  const isAssigned =
    kindOf(parent) === "assignment" && parent?.field("left")?.id() === expression.id();
  return (
    isAssigned || ancestors.some((node) => kindOf(node) === "ERROR" || language.isGuard?.(node))
  );
}

/** Returns the variable or declaration that an identifier introduces, if it introduces one. */
function variableAt(name: SgNode, language: Language): Variable | undefined {
  const parent = name.parent();
  if (!parent) return undefined;
  const kind = kindOf(parent);
  const rule = language.declarations[kind];
  const isBound = selects(language.bindings?.[kind], parent, name);
  const isDeclared =
    rule && !rule.qualifierOnly && selects(rule.name ?? field("name"), parent, name);
  if (!isBound && !isDeclared) return undefined;

  // A function's own name belongs to the scope around it.
  const around = name.ancestors().slice(isBound ? 0 : 1);
  const scope = around.find((node) => language.scopes.includes(kindOf(node)))?.range();
  const after = scope && isBound ? language.visibleAfter?.(parent)?.range() : undefined;
  const type = isBound ? language.typeOf?.(parent) : undefined;
  return {
    word: name.text(),
    from: after?.end.index ?? scope?.start.index ?? 0,
    to: scope?.end.index ?? Infinity,
    isLocal: scope !== undefined,
    type: PLAIN_TYPE.exec(type ?? "")?.[1]?.split("."),
  };
}

/** Block scopes are not tracked, so a type is trusted only if all visible variables agree on it. */
function agreedType(variables: Variable[]): string[] | undefined {
  const types = new Set(variables.map((variable) => variable.type?.join(".")));
  return types.size === 1 ? variables[0]?.type : undefined;
}
