// The syntax of Rust.
import type { Language } from "../syntax/language.js";
import { child, field, fieldText, parts, path } from "../syntax/nodes.js";

const SCOPED = { object: field("path"), name: field("name"), scoped: true };

export const rust: Language = {
  name: "Rust",
  grammar: "rust",
  package: "@ast-grep/lang-rust",
  family: "rust",

  declarations: {
    function_item: { kind: "function" },
    function_signature_item: { kind: "function" },
    struct_item: { kind: "type" },
    enum_item: { kind: "type" },
    union_item: { kind: "type" },
    trait_item: { kind: "type" },
    type_item: { kind: "type" },
    const_item: { kind: "value" },
    static_item: { kind: "value" },
    macro_definition: { kind: "value" },
    field_declaration: { kind: "value", member: true },
    enum_variant: { kind: "value", variant: true },
    impl_item: {
      kind: "type",
      name: (node) => field("type")(node).map((type) => type.field("type") ?? type),
      qualifierOnly: true,
    },
  },
  scopes: ["function_item", "closure_expression"],
  signature(callable) {
    const list = path(field("parameters"), child("parameter", "self_parameter"))(callable);
    const parameters = list.map((node) => ({
      name: fieldText(node, "pattern") ?? "self",
      type: fieldText(node, "type"),
    }));
    return {
      parameters: parameters.filter((each) => each.name !== "self"),
      takesReceiver: parameters[0]?.name === "self",
      isAsync: path(child("function_modifiers"), child("async"))(callable).length > 0,
    };
  },

  identifiers: ["identifier", "type_identifier"],
  properties: ["field_identifier"],
  members: {
    field_expression: { object: field("value"), name: field("field") },
    scoped_identifier: SCOPED,
    scoped_type_identifier: SCOPED,
  },
  calls: {
    call_expression: { callee: field("function"), arguments: field("arguments") },
    macro_invocation: { callee: field("macro") },
  },
  transparent: ["generic_function"],
  imports: ["use_declaration"],
  bindings: {
    let_declaration: field("pattern"),
    parameter: field("pattern"),
    for_expression: field("pattern"),
    closure_parameters: parts,
    tuple_pattern: parts,
    tuple_struct_pattern: (node) => parts(node).slice(1),
  },
  selfNames: ["self", "Self"],

  switches: ["match_expression"],
  arms: ["match_arm"],
  comparisons: ["binary_expression"],
};
