import type { Language } from "./language.js";
import { field, kindOf, type SgNode, selects } from "./nodes.js";

/** A place that introduces a name, and the offsets between which the name means it. */
export interface Variable {
  word: string;
  from: number;
  to: number;
  isLocal: boolean;
  /** The names that lead to its type, where the code states or constructs one. */
  type?: string[];
}

/** A named type, perhaps behind a pointer and with arguments, but not an array or a union. */
const PLAIN_TYPE = /^[*&]?([\w$.]+)(?:<.*>|\[[^\]]+\])?$/s;

/** The variable or declaration that an identifier introduces, if it does. */
export function variableAt(name: SgNode, language: Language): Variable | undefined {
  const parent = name.parent();
  if (!parent) return undefined;
  const kind = kindOf(parent);
  const rule = language.declarations[kind];
  const isBound = selects(language.bindings?.[kind], parent, name);
  const isDeclared = rule && !rule.holderOnly && selects(rule.name ?? field("name"), parent, name);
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

/** Blocks are not told apart, so a type counts only if all the variables in sight agree on it. */
export function agreedType(variables: Variable[]): string[] | undefined {
  const types = new Set(variables.map((variable) => variable.type?.join(".")));
  return types.size === 1 ? variables[0]?.type : undefined;
}
