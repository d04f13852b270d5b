// The syntax of Go.
import type { Language } from "../syntax/language.js";
import {
  child,
  field,
  fieldText,
  kindOf,
  parts,
  path,
  type Select,
  selects,
  type SgNode,
} from "../syntax/nodes.js";
import type { Parameter } from "../syntax/signature.js";
import { goModuleSystem } from "./go-imports.js";

const DECLARING = ["short_var_declaration", "range_clause", "receive_statement"];

/** `a, b int` is two parameters, and a bare `int` is one. */
function parametersOf(list: SgNode): Parameter[] {
  return parts(list).flatMap((node) => {
    const type = fieldText(node, "type");
    const rest = kindOf(node) === "variadic_parameter_declaration";
    const names = child("identifier")(node).map((name) => name.text());
    return (names.length > 0 ? names : [type ?? "_"]).map((name) => ({ name, type, rest }));
  });
}

/** Lists the constants of a type. A constant without a value has the type of the one above it. */
function constantsOf(type: string, file: SgNode): string[] {
  return child("const_declaration")(file).flatMap((group) => {
    let current: string | undefined;
    return child("const_spec")(group).flatMap((spec) => {
      if (spec.field("value")) current = fieldText(spec, "type");
      return current === type ? child("identifier")(spec).map((name) => name.text()) : [];
    });
  });
}

const declaredInList: Select = (list) => {
  const parent = list.parent();
  if (!parent) return [];
  const select = DECLARING.includes(kindOf(parent)) ? field("left") : field("alias");
  return selects(select, parent, list) ? parts(list) : [];
};

/** In a struct's literal a key is a field; only a map's or an array's keys are references. */
const fieldKey: Select = (element) => {
  const [entry, , literal] = element.ancestors();
  const isKey = entry && selects(field("key"), entry, element);
  return isKey && !/^(?:map)?\[/.test(fieldText(literal, "type") ?? "") ? parts(element) : [];
};

export const go: Language = {
  name: "Go",
  grammar: "go",
  package: "@ast-grep/lang-go",
  family: "go",
  moduleSystem: goModuleSystem,

  declarations: {
    function_declaration: { kind: "function" },
    method_declaration: { kind: "function", member: true },
    method_elem: { kind: "function", member: true },
    field_declaration: { kind: "value", name: child("field_identifier"), member: true },
    type_spec: { kind: "type" },
    type_alias: { kind: "type" },
    const_spec: { kind: "value", name: child("identifier") },
    var_spec: { kind: "value", name: child("identifier") },
  },
  scopes: [
    "function_declaration",
    "method_declaration",
    "func_literal",
    "method_elem",
    "function_type",
  ],
  owner(node) {
    const [type] = path(field("receiver"), parts, field("type"))(node);
    return type && /\w+/.exec(type.text())?.[0];
  },
  signature(callable) {
    const result = callable.field("result");
    const isList = result && kindOf(result) === "parameter_list";
    return {
      parameters: field("parameters")(callable).flatMap(parametersOf),
      takesReceiver: kindOf(callable) !== "function_declaration",
      results: isList ? parametersOf(result).length : Number(result !== null),
    };
  },
  variants(node) {
    const isNamedScalar =
      kindOf(node) === "type_spec" && kindOf(node.field("type")) === "type_identifier";
    const names = isNamedScalar
      ? constantsOf(fieldText(node, "name") ?? "", node.getRoot().root())
      : [];
    return names.filter((name) => name !== "_");
  },
  packageLevelVariants: true,
  folderPrivate: /^\P{Lu}/u,
  isOpaque(node) {
    if (kindOf(node) === "type_alias") return true;
    if (kindOf(node) !== "type_spec") return false;
    const [body] = field("type")(node);
    if (body && kindOf(body) === "interface_type") return child("type_elem")(body).length > 0;
    // An embedded field adds its own members, and `type A B` has the fields of B.
    const fields = path(field("type"), child("field_declaration_list"), parts)(node);
    return kindOf(body) !== "struct_type" || fields.some((each) => !each.field("name"));
  },

  identifiers: ["identifier", "type_identifier"],
  properties: ["field_identifier"],
  members: {
    selector_expression: { object: field("operand"), name: field("field") },
    qualified_type: { object: field("package"), name: field("name") },
  },
  calls: { call_expression: { callee: field("function"), arguments: field("arguments") } },
  bindings: {
    parameter_declaration: field("name"),
    variadic_parameter_declaration: field("name"),
    type_parameter_declaration: field("name"),
    var_spec: field("name"),
    const_spec: field("name"),
    expression_list: declaredInList,
  },
  // In `server := server.New()`, the second `server` is still the package.
  visibleAfter(binding) {
    const statement = kindOf(binding) === "expression_list" ? binding.parent() : binding;
    return kindOf(statement) === "type_switch_statement" ? binding : statement;
  },
  labels: { literal_element: fieldKey },
  passing(argument, count) {
    const kind = kindOf(argument);
    // In `f(g())`, all of g's results become arguments.
    const mayBeSeveral = count === 1 && kind === "call_expression";
    return kind === "variadic_argument" || mayBeSeveral ? "spread" : "position";
  },
  typeOf(binding) {
    if (kindOf(binding) === "variadic_parameter_declaration") return undefined;
    if (kindOf(binding) !== "expression_list") return fieldText(binding, "type");
    const statement = binding.parent();
    if (kindOf(statement) !== "short_var_declaration" || parts(binding).length > 1) {
      return undefined;
    }
    const value = statement?.field("right")?.child(0);
    return fieldText(value?.field("operand") ?? value, "type");
  },

  switches: ["expression_switch_statement"],
  arms: ["expression_case", "default_case"],
  tables: ["literal_value"],
  comparisons: ["binary_expression"],
};
