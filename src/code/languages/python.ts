// The syntax of Python.
import type { Language } from "../syntax/language.js";
import {
  child,
  field,
  fieldText,
  first,
  kindOf,
  parts,
  path,
  type SgNode,
} from "../syntax/nodes.js";
import type { Parameter } from "../syntax/signature.js";
import { pythonModuleSystem } from "./python-imports.js";

/** These decorators do not change a function's parameters. */
const PLAIN_DECORATOR =
  /^@(?:\w+\.)?(?:staticmethod|classmethod|abstractmethod|override|overload)$/;
/** A handler or a test helper that names one of these errors expects a name or a call to fail. */
const EXPECTS_FAILURE = /\b(?:Import|ModuleNotFound|Attribute|Type|Name)Error\b/;
/** A condition that uses one of these checks whether something exists before using it. */
const PROBE = /\b(?:hasattr|getattr|signature|version_info|find_spec)\b/;

function decoratorsOf(node: SgNode): string[] {
  const parent = node.parent();
  if (!parent || kindOf(parent) !== "decorated_definition") return [];
  return child("decorator")(parent).map((each) => each.text().trim());
}

function parametersOf(list: SgNode[]): Parameter[] {
  const parameters: Parameter[] = [];
  let only: Parameter["only"];
  for (const node of list) {
    const name = (node.field("name") ?? first(node)[0] ?? node).text().replace(/^\*+/, "");
    const text = node.text();
    if (text === "/") {
      for (const earlier of parameters) earlier.only = "position";
    } else if (text.startsWith("**")) {
      parameters.push({ name, rest: true, only: "keyword" });
    } else if (text.startsWith("*")) {
      if (text !== "*") parameters.push({ name, rest: true, only: "position" });
      only = "keyword";
    } else {
      const optional = node.field("value") !== null;
      parameters.push({ name, type: fieldText(node, "type"), optional, only });
    }
  }
  return parameters;
}

const assignedName = (node: SgNode): SgNode[] =>
  field("left")(node).filter((name) => kindOf(name) === "identifier");

export const python: Language = {
  name: "Python",
  grammar: "python",
  package: "@ast-grep/lang-python",
  family: "python",
  moduleSystem: pythonModuleSystem,

  declarations: {
    function_definition: { kind: "function" },
    class_definition: { kind: "type" },
    assignment: { kind: "value", name: assignedName },
  },
  scopes: ["function_definition", "lambda"],
  wrappers: ["decorated_definition"],
  constructorName: "__init__",
  signature(callable, isMethod) {
    const parameters = parametersOf(path(field("parameters"), parts)(callable));
    const decorators = decoratorsOf(callable);
    const isBound = isMethod && !decorators.includes("@staticmethod") && !parameters[0]?.rest;
    return {
      parameters: isBound ? parameters.slice(1) : parameters,
      takesReceiver: isBound && !decorators.includes("@classmethod"),
      isAsync: child("async")(callable).length > 0,
    };
  },
  variants(node) {
    if (/(?:Enum|Flag|Choices)\b/.test(fieldText(node, "superclasses") ?? "")) {
      const names = path(field("body"), parts, child("assignment"), assignedName)(node);
      return names.map((name) => name.text()).filter((name) => !name.startsWith("_"));
    }
    const value = node.field("right");
    if (!value || !/^(?:\w+\.)?Literal$/.test(fieldText(value, "value") ?? "")) return [];
    return path(child("string"), child("string_content"))(value).map((each) => each.text());
  },
  typedFields: ["assignment"],
  isOpaque: (node) =>
    decoratorsOf(node).some((decorator) => !PLAIN_DECORATOR.test(decorator)) ||
    (fieldText(node, "superclasses") ?? "").includes("metaclass"),

  identifiers: ["identifier"],
  members: { attribute: { object: field("object"), name: field("attribute") } },
  calls: { call: { callee: field("function"), arguments: child("argument_list") } },
  imports: ["import_statement", "import_from_statement"],
  bindings: {
    assignment: field("left"),
    parameters: parts,
    lambda_parameters: parts,
    typed_parameter: first,
    default_parameter: field("name"),
    typed_default_parameter: field("name"),
    list_splat_pattern: parts,
    dictionary_splat_pattern: parts,
    pattern_list: parts,
    tuple_pattern: parts,
    as_pattern_target: parts,
    named_expression: field("name"),
    for_statement: field("left"),
    for_in_clause: field("left"),
  },
  labels: { keyword_argument: field("name") },
  selfNames: ["self", "cls"],
  passing(argument) {
    if (kindOf(argument).endsWith("_splat")) return "spread";
    const keyword = kindOf(argument) === "keyword_argument" && fieldText(argument, "name");
    return keyword ? { keyword } : "position";
  },
  typeOf: (binding) => fieldText(binding, "type") ?? fieldText(binding.field("right"), "function"),
  isGuard(node) {
    // The kind is checked first, because this runs for every ancestor of every use, and a module
    // may have thousands of children.
    const canHandle = ["try_statement", "with_statement"].includes(kindOf(node));
    const handlers = canHandle ? child("except_clause", "with_clause")(node) : [];
    if (handlers.some((handler) => EXPECTS_FAILURE.test(handler.text()))) return true;
    return PROBE.test(fieldText(node, "condition") ?? "");
  },

  switches: ["match_statement"],
  arms: ["case_clause"],
  tables: ["dictionary"],
  lists: ["list", "tuple", "set"],
  comparisons: ["comparison_operator"],
};
