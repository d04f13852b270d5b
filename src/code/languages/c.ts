// The syntax of C.
import type { Language } from "../syntax/language.js";
import {
  child,
  field,
  fieldText,
  kindOf,
  parts,
  path,
  type Select,
  type SgNode,
} from "../syntax/nodes.js";

/** Lists a declarator and those nested in it, from the outside in: `*f(int)`, `f(int)`, `f`. */
function nested(declarator: SgNode): SgNode[] {
  const isWrapper = /^(?:parenthesized|reference)_declarator$/.test(kindOf(declarator));
  const inner = isWrapper ? parts(declarator)[0] : declarator.field("declarator");
  return inner ? [declarator, ...nested(inner)] : [declarator];
}

export const declaredNames: Select = path(field("declarator"), (node) => nested(node).slice(-1));

function functionIn(node: SgNode): SgNode | undefined {
  const declarator = field("declarator")(node).flatMap(nested).at(-2);
  return kindOf(declarator) === "function_declarator" ? declarator : undefined;
}

/** `struct point` declares the type only where it has a body. */
export const definedType: Select = (node) => (node.field("body") ? field("name")(node) : []);

export const c: Language = {
  name: "C",
  grammar: "c",
  package: "@ast-grep/lang-c",
  family: "c",

  declarations: {
    function_definition: { kind: "function", name: declaredNames },
    declaration: { kind: "value", name: declaredNames },
    type_definition: { kind: "type", name: declaredNames },
    struct_specifier: { kind: "type", name: definedType },
    union_specifier: { kind: "type", name: definedType },
    enum_specifier: { kind: "type", name: definedType },
    enumerator: { kind: "value", variant: true },
    preproc_def: { kind: "value" },
    preproc_function_def: { kind: "value" },
  },
  scopes: ["function_definition"],
  assignedFunction: (node) =>
    kindOf(node) !== "type_definition" && functionIn(node) ? node : undefined,
  signature(callable) {
    const declarator = functionIn(callable);
    const list = declarator ? path(field("parameters"), parts)(declarator) : [];
    // In C, `f()` accepts any arguments, while `f(void)` accepts none.
    if (list.length === 0) return undefined;
    const declared = list.filter((node) => node.text() !== "void");
    return {
      parameters: declared.map((node) => ({
        name: declaredNames(node)[0]?.text() ?? node.text(),
        type: fieldText(node, "type"),
        rest: kindOf(node) === "variadic_parameter",
      })),
    };
  },
  isPrivate: (node) =>
    child("storage_class_specifier")(node)
      .map((specifier) => specifier.text())
      .join() === "static" && kindOf(node) === "function_definition",

  identifiers: ["identifier", "type_identifier"],
  properties: ["field_identifier"],
  members: { field_expression: { object: field("argument"), name: field("field") } },
  calls: { call_expression: { callee: field("function"), arguments: field("arguments") } },
  bindings: {
    declaration: field("declarator"),
    parameter_declaration: field("declarator"),
    init_declarator: field("declarator"),
    pointer_declarator: field("declarator"),
    array_declarator: field("declarator"),
  },
  labels: { function_declarator: field("declarator") },
  implicitSelf: true,

  switches: ["switch_statement"],
  arms: ["case_statement"],
  tables: ["initializer_list"],
  comparisons: ["binary_expression"],
};
