// The syntax of C#.
import type { Language } from "../syntax/language.js";
import { child, field, first } from "../syntax/nodes.js";

export const csharp: Language = {
  name: "C#",
  grammar: "csharp",
  package: "@ast-grep/lang-csharp",
  family: "csharp",

  declarations: {
    class_declaration: { kind: "type" },
    struct_declaration: { kind: "type" },
    interface_declaration: { kind: "type" },
    record_declaration: { kind: "type" },
    enum_declaration: { kind: "type" },
    method_declaration: { kind: "function", member: true },
    constructor_declaration: { kind: "function", member: true },
    local_function_statement: { kind: "function" },
    property_declaration: { kind: "value", member: true },
    enum_member_declaration: { kind: "value", variant: true },
  },
  scopes: ["method_declaration", "constructor_declaration", "lambda_expression"],
  isPrivate: (node) => child("modifier")(node).some((modifier) => modifier.text() === "private"),

  identifiers: ["identifier"],
  members: { member_access_expression: { object: first, name: field("name") } },
  calls: {
    invocation_expression: { callee: field("function") },
    object_creation_expression: { callee: field("type") },
  },
  transparent: ["generic_name"],
  imports: ["using_directive"],
  bindings: { variable_declarator: field("name"), parameter: field("name") },
  labels: { argument: field("name") },
  selfNames: ["this"],
  implicitSelf: true,

  switches: ["switch_statement", "switch_expression"],
  arms: ["switch_section", "switch_expression_arm"],
  comparisons: ["binary_expression"],
};
