// The syntax of Kotlin.
import type { Language } from "../syntax/language.js";
import { child, first, last, path } from "../syntax/nodes.js";

const simpleName = child("simple_identifier");
const typeName = child("type_identifier");

export const kotlin: Language = {
  name: "Kotlin",
  grammar: "kotlin",
  package: "@ast-grep/lang-kotlin",
  family: "java",

  declarations: {
    class_declaration: { kind: "type", name: typeName },
    object_declaration: { kind: "type", name: typeName },
    type_alias: { kind: "type", name: typeName },
    function_declaration: { kind: "function", name: simpleName },
    property_declaration: { kind: "value", name: path(child("variable_declaration"), simpleName) },
    enum_entry: { kind: "value", name: simpleName, variant: true },
  },
  scopes: ["function_declaration", "lambda_literal"],

  identifiers: ["simple_identifier", "type_identifier"],
  members: { navigation_expression: { object: first, name: last } },
  calls: { call_expression: { callee: first } },
  transparent: ["navigation_suffix"],
  imports: ["import_header"],
  bindings: { variable_declaration: simpleName, parameter: simpleName },
  selfNames: ["this"],
  implicitSelf: true,

  switches: ["when_expression"],
  arms: ["when_entry"],
  comparisons: ["equality_expression"],
};
