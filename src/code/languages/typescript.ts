// The syntax of TypeScript and TSX, as an extension of JavaScript's.
import type { Language } from "../syntax/language.js";
import { field, first, kindOf, last, parts, type SgNode } from "../syntax/nodes.js";
import { javascript, stringLiteralsIn } from "./javascript.js";

function alternativesOf(type: SgNode): SgNode[] {
  const found: SgNode[] = [];
  // This uses a loop, because a long union nests deeply enough to overflow the stack.
  const pending = [type];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const isGroup = ["union_type", "literal_type"].includes(kindOf(node));
    if (isGroup) pending.push(...parts(node).toReversed());
    else found.push(node);
  }
  return found;
}

export const typescript: Language = {
  ...javascript,
  name: "TypeScript",
  grammar: "TypeScript",

  declarations: {
    ...javascript.declarations,
    function_signature: { kind: "function" },
    abstract_class_declaration: { kind: "type" },
    interface_declaration: { kind: "type" },
    type_alias_declaration: { kind: "type" },
    enum_declaration: { kind: "type" },
    internal_module: { kind: "type" },
    module: { kind: "type" },
    enum_body: {
      kind: "value",
      name: (body) => parts(body).map((entry) => entry.field("name") ?? entry),
      variant: true,
    },
    method_signature: { kind: "function", member: true },
    abstract_method_signature: { kind: "function", member: true },
    public_field_definition: { kind: "value", member: true },
  },
  scopes: [
    ...javascript.scopes,
    "function_signature",
    "method_signature",
    "abstract_method_signature",
    "call_signature",
    "construct_signature",
    "function_type",
  ],
  variants(node) {
    const value = node.field("value");
    if (!value || kindOf(node.field("name")).endsWith("_pattern")) return [];
    if (kindOf(value) === "union_type") return stringLiteralsIn(alternativesOf(value));
    // An array such as `const SIZES = ["s", "m"] as const` also defines a set of values.
    const [array] = kindOf(value) === "as_expression" ? first(value) : [];
    return array && kindOf(array) === "array" ? stringLiteralsIn(parts(array)) : [];
  },
  typedFields: ["property_signature", "public_field_definition"],

  members: {
    ...javascript.members,
    nested_type_identifier: { object: first, name: last },
    nested_identifier: { object: first, name: last },
  },
  bindings: {
    ...javascript.bindings,
    required_parameter: field("pattern"),
    optional_parameter: field("pattern"),
    type_parameter: field("name"),
  },
};

export const tsx: Language = { ...typescript, name: "TSX", grammar: "Tsx" };
