// The syntax of PHP.
import type { Language } from "../syntax/language.js";
import { child, field, fieldText, first, kindOf, last, parts, path } from "../syntax/nodes.js";

const ON_OBJECT = { object: field("object"), name: field("name") };
const METHOD_CALL = { callee: field("name"), arguments: field("arguments") };

export const php: Language = {
  name: "PHP",
  grammar: "php",
  package: "@ast-grep/lang-php",
  family: "php",

  declarations: {
    function_definition: { kind: "function" },
    method_declaration: { kind: "function", member: true },
    class_declaration: { kind: "type" },
    interface_declaration: { kind: "type" },
    trait_declaration: { kind: "type" },
    enum_declaration: { kind: "type" },
    const_element: { kind: "value", name: first },
    enum_case: { kind: "value", variant: true },
  },
  scopes: ["function_definition", "method_declaration", "anonymous_function", "arrow_function"],
  constructorName: "__construct",
  signature: (callable) => ({
    parameters: path(
      field("parameters"),
      parts,
    )(callable).map((node) => ({
      name: (fieldText(node, "name") ?? "").replace(/^&?\$/, ""),
      type: fieldText(node, "type"),
      optional: node.field("default_value") !== null,
      rest: kindOf(node) === "variadic_parameter",
    })),
  }),
  isPrivate: (node) => child("visibility_modifier")(node)[0]?.text() === "private",

  identifiers: ["name"],
  members: {
    member_call_expression: ON_OBJECT,
    nullsafe_member_call_expression: ON_OBJECT,
    scoped_call_expression: { object: field("scope"), name: field("name"), scoped: true },
    class_constant_access_expression: { object: first, name: last, scoped: true },
  },
  calls: {
    function_call_expression: { callee: field("function"), arguments: field("arguments") },
    member_call_expression: METHOD_CALL,
    nullsafe_member_call_expression: METHOD_CALL,
    scoped_call_expression: METHOD_CALL,
    object_creation_expression: { callee: first, arguments: child("arguments") },
  },
  transparent: ["qualified_name"],
  imports: ["namespace_use_declaration"],
  labels: {
    variable_name: parts,
    namespace_name: parts,
    argument: field("name"),
    member_access_expression: field("name"),
  },
  selfNames: ["$this", "self", "static"],
  passing(argument) {
    if (argument.text().startsWith("...")) return "spread";
    const keyword = fieldText(argument, "name");
    return keyword ? { keyword } : "position";
  },

  switches: ["switch_statement", "match_expression"],
  arms: [
    "case_statement",
    "default_statement",
    "match_conditional_expression",
    "match_default_expression",
  ],
  tables: ["array_creation_expression"],
  comparisons: ["binary_expression"],
};
