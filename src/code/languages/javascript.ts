// The syntax of JavaScript.
import type { Language } from "../syntax/language.js";
import {
  child,
  field,
  fieldText,
  kindOf,
  parts,
  type Select,
  type SgNode,
  unquoted,
} from "../syntax/nodes.js";
import { type Parameter, DESTRUCTURED_NAME } from "../syntax/signature.js";
import { javascriptModuleSystem } from "./javascript-imports.js";
import { namesDeclaredBy } from "./javascript-links.js";

const FUNCTIONS = ["arrow_function", "function_expression", "generator_function"];
const NAMES = ["identifier", "property_identifier", "private_property_identifier"];
/** A variable whose value starts like this is an import rather than a declaration. */
const LOADED = /^(?:require|await import)\(/;

function assignedFunction(node: SgNode): SgNode | undefined {
  const value = node.field("value");
  return value && FUNCTIONS.includes(kindOf(value)) ? value : undefined;
}

const variableName: Select = (node) => {
  const value = node.field("value");
  const isImport = value && !FUNCTIONS.includes(kindOf(value)) && LOADED.test(value.text());
  return isImport ? [] : namesDeclaredBy(node);
};

const methodName: Select = (node) =>
  field("name", "key", "property")(node).filter((name) => NAMES.includes(kindOf(name)));

function modifierOf(node: SgNode): string | undefined {
  // Reading a node's children is slow, so it is done only for members.
  const isMember = /method|field/.test(kindOf(node));
  return isMember ? child("accessibility_modifier")(node)[0]?.text() : undefined;
}

/** Returns the text of a type annotation, without its colon. */
function annotationOf(node: SgNode | null | undefined): string | undefined {
  return fieldText(node, "type")?.replace(/^:\s*/, "");
}

function parameterOf(node: SgNode): Parameter {
  const kind = kindOf(node);
  const pattern = node.field("pattern") ?? node.field("left") ?? node;
  const type = annotationOf(node);
  const hasDefault = kind === "assignment_pattern" || node.field("value") !== null;
  return {
    name: kindOf(pattern) === "object_pattern" ? DESTRUCTURED_NAME : pattern.text(),
    type,
    optional: hasDefault || kind === "optional_parameter" || /(?:^|\| )void\b/.test(type ?? ""),
    rest: kindOf(pattern) === "rest_pattern",
  };
}

/** Returns the strings in a union or an array, or an empty list if it has anything else. */
export function stringLiteralsIn(nodes: SgNode[]): string[] {
  return nodes.every((node) => kindOf(node) === "string") ? nodes.map(unquoted) : [];
}

export const javascript: Language = {
  name: "JavaScript",
  grammar: "JavaScript",
  family: "javascript",
  moduleSystem: javascriptModuleSystem,

  declarations: {
    function_declaration: { kind: "function" },
    generator_function_declaration: { kind: "function" },
    class_declaration: { kind: "type" },
    variable_declarator: { kind: "value", name: variableName },
    method_definition: { kind: "function", name: methodName, member: true },
    field_definition: { kind: "value", name: methodName, member: true },
    pair: {
      kind: "value",
      name: (node) => (assignedFunction(node) ? methodName(node) : []),
      member: true,
    },
  },
  scopes: [
    ...FUNCTIONS,
    "function_declaration",
    "generator_function_declaration",
    "method_definition",
    "for_statement",
    "for_in_statement",
    "catch_clause",
  ],
  wrappers: ["export_statement"],
  constructorName: "constructor",
  assignedFunction,
  signature(callable) {
    const kinds = callable.children().map(kindOf);
    // These parameters would mislead: a call of a getter calls its result, and a variable's type
    // annotation overrides the signature of its value.
    if (kinds.includes("get") || kinds.includes("set")) return undefined;
    if (FUNCTIONS.includes(kindOf(callable)) && annotationOf(callable.parent())) return undefined;
    const declared = [
      ...field("parameters")(callable).flatMap(parts),
      ...field("parameter")(callable),
    ];
    return {
      parameters: declared.map(parameterOf).filter((each) => each.name !== "this"),
      isAsync: kinds.includes("async"),
      returnsPromise: /^:\s*Promise</.test(fieldText(callable, "return_type") ?? ""),
    };
  },
  isPrivate: (node, name) => name.startsWith("#") || modifierOf(node) === "private",

  identifiers: [
    "identifier",
    "type_identifier",
    "shorthand_property_identifier",
    "shorthand_property_identifier_pattern",
  ],
  properties: ["property_identifier", "private_property_identifier"],
  members: { member_expression: { object: field("object"), name: field("property") } },
  calls: {
    call_expression: { callee: field("function"), arguments: child("arguments") },
    new_expression: { callee: field("constructor"), arguments: child("arguments") },
    jsx_opening_element: { callee: field("name") },
    jsx_self_closing_element: { callee: field("name") },
  },
  imports: ["import_statement", "export_clause"],
  bindings: {
    variable_declarator: field("name"),
    formal_parameters: parts,
    arrow_function: field("parameter"),
    function_expression: field("name"),
    assignment_pattern: field("left"),
    object_assignment_pattern: field("left"),
    object_pattern: parts,
    array_pattern: parts,
    rest_pattern: parts,
    pair_pattern: field("value"),
    catch_clause: field("parameter"),
    for_in_statement: field("left"),
  },
  labels: { jsx_closing_element: field("name") },
  selfNames: ["this"],
  passing: (argument) => (kindOf(argument) === "spread_element" ? "spread" : "position"),
  typeOf(binding) {
    const value = binding.field("value");
    return annotationOf(binding) ?? fieldText(value, "constructor");
  },

  switches: ["switch_statement"],
  arms: ["switch_case", "switch_default"],
  tables: ["object"],
  lists: ["array"],
  comparisons: ["binary_expression"],
};
