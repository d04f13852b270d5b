// The syntax of Java.
import type { Language } from "../syntax/language.js";
import { child, field, fieldText, first, kindOf, last, parts, path } from "../syntax/nodes.js";
import { javaModuleSystem } from "./java-imports.js";

const declaredVariables = path(field("declarator"), field("name"));

export const java: Language = {
  name: "Java",
  grammar: "java",
  package: "@ast-grep/lang-java",
  family: "java",
  moduleSystem: javaModuleSystem,

  declarations: {
    class_declaration: { kind: "type" },
    interface_declaration: { kind: "type" },
    enum_declaration: { kind: "type" },
    record_declaration: { kind: "type" },
    annotation_type_declaration: { kind: "type" },
    method_declaration: { kind: "function", member: true },
    constructor_declaration: { kind: "function", member: true },
    field_declaration: { kind: "value", name: declaredVariables, member: true },
    constant_declaration: { kind: "value", name: declaredVariables, member: true },
    enum_constant: { kind: "value", variant: true },
  },
  scopes: [
    "method_declaration",
    "constructor_declaration",
    "lambda_expression",
    "static_initializer",
    "object_creation_expression",
  ],
  signature(callable) {
    const list = path(field("parameters"), child("formal_parameter", "spread_parameter"))(callable);
    return {
      parameters: list.map((node) => ({
        name: fieldText(node, "name") ?? "…",
        type: fieldText(node, "type"),
        rest: kindOf(node) === "spread_parameter",
      })),
    };
  },
  isPrivate: (node) => path(child("modifiers"), child("private"))(node).length > 0,
  isOpaque: (node) =>
    [node, node.parent()?.parent()].some((each) => kindOf(each) === "record_declaration") ||
    child("superclass", "super_interfaces", "extends_interfaces")(node).length > 0,

  identifiers: ["identifier", "type_identifier"],
  members: {
    method_invocation: { object: field("object"), name: field("name") },
    field_access: { object: field("object"), name: field("field") },
    scoped_type_identifier: { object: first, name: last },
    scoped_identifier: { object: first, name: last },
    method_reference: { object: first, name: (node) => parts(node).slice(1) },
  },
  calls: {
    method_invocation: { callee: field("name"), arguments: field("arguments") },
    object_creation_expression: { callee: field("type"), arguments: field("arguments") },
  },
  transparent: ["generic_type"],
  imports: ["import_declaration", "package_declaration"],
  bindings: {
    variable_declarator: field("name"),
    formal_parameter: field("name"),
    catch_formal_parameter: field("name"),
    enhanced_for_statement: field("name"),
    resource: field("name"),
    instanceof_expression: field("name"),
    lambda_expression: field("parameters"),
    inferred_parameters: parts,
    type_pattern: last,
    type_parameter: child("type_identifier"),
  },
  labels: { element_value_pair: field("key"), switch_label: parts },
  selfNames: ["this"],
  implicitSelf: true,
  typeOf: (binding) =>
    fieldText(kindOf(binding) === "variable_declarator" ? binding.parent() : binding, "type"),

  switches: ["switch_block"],
  arms: ["switch_label"],
  comparisons: ["binary_expression"],
};
