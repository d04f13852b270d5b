// The syntax of C++, as an extension of C's.
import type { Language } from "../syntax/language.js";
import { field, fieldText, kindOf, type Select, type SgNode } from "../syntax/nodes.js";
import { c, declaredNames, definedType } from "./c.js";

/** Lists a qualified name and its suffixes: `a::B::f`, `B::f` and `f`. */
function qualified(name: SgNode): SgNode[] {
  const inner = kindOf(name) === "qualified_identifier" && name.field("name");
  return inner ? [name, ...qualified(inner)] : [name];
}

const lastNames: Select = (node) =>
  declaredNames(node).flatMap((name) => qualified(name).slice(-1));

export const cpp: Language = {
  ...c,
  name: "C++",
  grammar: "cpp",
  package: "@ast-grep/lang-cpp",

  declarations: {
    ...c.declarations,
    function_definition: { kind: "function", name: lastNames },
    field_declaration: { kind: "value", name: declaredNames, member: true },
    class_specifier: { kind: "type", name: definedType },
    alias_declaration: { kind: "type" },
  },
  scopes: ["function_definition", "lambda_expression"],
  wrappers: ["template_declaration"],
  owner: (node) => fieldText(declaredNames(node).flatMap(qualified).at(-2), "scope"),
  // Calls are not checked, because default arguments appear only in the header's declaration.
  signature: undefined,

  members: {
    ...c.members,
    qualified_identifier: { object: field("scope"), name: field("name"), scoped: true },
  },
  calls: { ...c.calls, new_expression: { callee: field("type") } },
  transparent: ["template_function"],
  selfNames: ["this"],
};
