// The syntax of Swift.
import type { Language } from "../syntax/language.js";
import { child, field, first, last, path } from "../syntax/nodes.js";

const simpleName = child("simple_identifier");

export const swift: Language = {
  name: "Swift",
  grammar: "swift",
  package: "@ast-grep/lang-swift",
  family: "swift",

  declarations: {
    // The grammar also uses this kind for structs, enums and extensions.
    class_declaration: { kind: "type" },
    protocol_declaration: { kind: "type" },
    function_declaration: { kind: "function", name: simpleName },
    protocol_function_declaration: { kind: "function", name: simpleName },
    init_declaration: { kind: "function", name: child("init") },
    property_declaration: { kind: "value", name: path(field("name"), simpleName) },
    enum_entry: { kind: "value", name: simpleName, variant: true },
  },
  scopes: ["function_declaration", "init_declaration", "lambda_literal", "computed_property"],
  constructorName: "init",

  identifiers: ["simple_identifier", "type_identifier"],
  members: { navigation_expression: { object: first, name: last } },
  calls: { call_expression: { callee: first } },
  transparent: ["navigation_suffix"],
  imports: ["import_declaration"],
  bindings: { pattern: simpleName, parameter: simpleName },
  labels: { value_argument_label: simpleName },
  selfNames: ["self"],
  implicitSelf: true,

  switches: ["switch_statement"],
  arms: ["switch_entry"],
  comparisons: ["equality_expression"],
};
