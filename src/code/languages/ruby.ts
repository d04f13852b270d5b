// The syntax of Ruby.
import type { Language } from "../syntax/language.js";
import { field, kindOf, parts } from "../syntax/nodes.js";

export const ruby: Language = {
  name: "Ruby",
  grammar: "ruby",
  package: "@ast-grep/lang-ruby",
  family: "ruby",

  declarations: {
    class: { kind: "type" },
    module: { kind: "type" },
    method: { kind: "function" },
    singleton_method: { kind: "function" },
    assignment: {
      kind: "value",
      name: (node) => field("left")(node).filter((name) => kindOf(name) === "constant"),
    },
  },
  scopes: ["method", "singleton_method"],
  constructorName: "initialize",

  identifiers: ["identifier", "constant"],
  members: {
    call: { object: field("receiver"), name: field("method") },
    scope_resolution: { object: field("scope"), name: field("name"), scoped: true },
  },
  calls: { call: { callee: field("method") } },
  bindings: {
    assignment: field("left"),
    method_parameters: parts,
    block_parameters: parts,
    optional_parameter: field("name"),
    keyword_parameter: field("name"),
  },
  selfNames: ["self"],
  implicitSelf: true,

  switches: ["case"],
  arms: ["when", "else"],
  tables: ["hash"],
  comparisons: ["binary"],
};
