// Reads the imports and exports of a JavaScript or TypeScript file, in ESM and CommonJS.
import type { Export, Import, Links } from "../resolve/module-system.js";
import {
  child,
  field,
  fieldText,
  kindOf,
  lineOf,
  parts,
  path,
  type SgNode,
  type SyntaxTree,
  unquoted,
} from "../syntax/nodes.js";

type JavaScriptLinks = Links & { exports: Map<string, Export> };

const LOADER = /\b(?:require|import)\(/;
const COMMON_JS = /\bmodule\.exports\b|\bexports\s*[.[,)]/g;
const COMMON_JS_TARGET = /^(?:module\.exports|(?:module\.)?exports\.([\w$]+))$/;
const SUPPRESSION_COMMENT = /@ts-(?:expect-error|ignore)/;
const DECLARED_NAMES = ["identifier", "shorthand_property_identifier_pattern", "type_identifier"];
const GUARDS = ["try_statement", "if_statement", "ternary_expression"];

export function linksOf(parsed: SyntaxTree, file: string): Links {
  const links: JavaScriptLinks = { imports: [], wildcards: [], forwards: [], exports: new Map() };
  const statements = parts(parsed.root);
  for (const statement of statements) {
    const kind = kindOf(statement);
    if (kind === "import_statement") links.imports.push(...importsOf(statement));
    if (kind === "export_statement") addExport(statement, links);
  }
  if (LOADER.test(parsed.text)) {
    const calls = parsed.find(["call_expression"], String.raw`^(?:require|import)\([^()]*\)$`);
    links.imports.push(...calls.flatMap(loadsOf));
  }
  if (links.exports.size === 0) addCommonJs(statements, parsed.text, links);
  if (SUPPRESSION_COMMENT.test(parsed.text)) markSuppressed(links.imports, parsed.text.split("\n"));
  // A declaration file without an export list exports everything that it declares.
  links.open ||= /\.d\.[cm]?ts$/.test(file) && !/^export \{/m.test(parsed.text);
  links.conditional = parsed.text.includes("@ts-nocheck");
  return links;
}

function importsOf(statement: SgNode): Import[] {
  const [required] = child("import_require_clause")(statement);
  const source = (required ?? statement).field("source");
  if (!source) return [];
  const whole: Import = { specifier: unquoted(source), names: [], line: lineOf(source) };
  if (required) return [{ ...whole, local: parts(required)[0]?.text() }];

  const taken = path(
    child("import_clause"),
    parts,
  )(statement).flatMap((clause): Import[] => {
    const line = lineOf(clause);
    const kind = kindOf(clause);
    if (kind === "identifier") {
      return [{ ...whole, names: ["default"], local: clause.text(), line }];
    }
    if (kind === "namespace_import") return [{ ...whole, local: parts(clause)[0]?.text() }];
    return parts(clause).map((entry) => {
      const { name, alias } = renaming(entry);
      return { ...whole, names: [name], local: alias, line: lineOf(entry) };
    });
  });
  return taken.length > 0 ? taken : [whole];
}

function renaming(entry: SgNode): { name: string; alias: string } {
  const name = fieldText(entry, "name") ?? "";
  return { name, alias: fieldText(entry, "alias") ?? name };
}

function addExport(statement: SgNode, links: JavaScriptLinks): void {
  const line = lineOf(statement);
  const source = statement.field("source");
  const whole = source ? { specifier: unquoted(source), names: [], line } : undefined;
  const children = new Map(statement.children().map((node) => [kindOf(node), node]));
  const clause = children.get("export_clause") ?? children.get("namespace_export");
  const locals = path(field("declaration"), namesDeclaredBy)(statement).map((name) => name.text());

  if (clause) {
    for (const entry of parts(clause)) addEntry(entry, whole, links);
  } else if (whole) {
    links.imports.push(whole);
    links.forwards.push(whole);
  } else if (children.has("default")) {
    links.exports.set("default", { line, local: locals[0] ?? identifierIn(statement, "value") });
  } else {
    for (const local of locals) links.exports.set(local, { line, local });
    // The exports cannot be listed after `export = thing`, or any form that is not handled above.
    links.open ||= locals.length === 0;
  }
}

/** Lists the names that a declaration introduces, including those in destructuring patterns. */
export function namesDeclaredBy(node: SgNode): SgNode[] {
  const kind = kindOf(node);
  if (DECLARED_NAMES.includes(kind)) return [node];
  const named = kind === "pair_pattern" ? field("value")(node) : field("name", "left")(node);
  return (named.length > 0 ? named : parts(node)).flatMap(namesDeclaredBy);
}

function addEntry(entry: SgNode, whole: Import | undefined, links: JavaScriptLinks): void {
  const line = lineOf(entry);
  const isNamespace = kindOf(entry) !== "export_specifier";
  const { name, alias } = isNamespace ? { name: "", alias: entry.text() } : renaming(entry);
  const from = whole && { ...whole, names: isNamespace ? [] : [name], line };
  if (from) links.imports.push(from);
  links.exports.set(alias, from ? { line, from } : { line, local: name });
}

function identifierIn(node: SgNode, name: string): string | undefined {
  return kindOf(node.field(name)) === "identifier" ? fieldText(node, name) : undefined;
}

/**
 * Reads a `require` or an `import()` call, with the names that its statement takes from the module.
 */
function loadsOf(call: SgNode): Import[] {
  const [source] = path(field("arguments"), child("string"))(call);
  if (!source) return [];
  const ancestors = call.ancestors();
  const guarded = ancestors.some((node) => GUARDS.includes(kindOf(node)));
  const whole: Import = { specifier: unquoted(source), names: [], line: lineOf(call), guarded };
  const isAwaited = kindOf(ancestors[0]) === "await_expression";
  const holder = ancestors[isAwaited ? 1 : 0];
  const isPromise = !isAwaited && call.text().startsWith("import");
  const target = kindOf(holder) === "variable_declarator" ? holder?.field("name") : undefined;
  if (!target || isPromise) return [whole];
  if (kindOf(target) === "identifier") return [{ ...whole, local: target.text() }];

  const entries = child("shorthand_property_identifier_pattern", "pair_pattern")(target);
  const taken = entries.map((entry) => {
    const name = fieldText(entry, "key") ?? entry.text();
    const local = entry.field("value") ? identifierIn(entry, "value") : name;
    return { ...whole, names: [name], local, line: lineOf(entry) };
  });
  return taken.length > 0 ? taken : [whole];
}

/**
 * Adds the exports that plain assignments make. Any other use of `exports` marks the file `open`.
 */
function addCommonJs(statements: SgNode[], text: string, links: JavaScriptLinks): void {
  let unexplained = text.match(COMMON_JS)?.length ?? 0;
  if (unexplained === 0) return;
  links.exports.set("default", { line: 1 });
  for (const assignment of statements.flatMap(child("assignment_expression"))) {
    const target = COMMON_JS_TARGET.exec(fieldText(assignment, "left") ?? "");
    const value = assignment.field("right");
    if (!target || !value) continue;
    const line = lineOf(assignment);
    if (target[1]) links.exports.set(target[1], { line, local: identifierIn(assignment, "right") });
    if (target[1] || addObject(value, links)) unexplained -= 1;
  }
  links.open ||= unexplained > 0;
}

/** Adds the keys of an exported object, and returns whether all of them could be read. */
function addObject(object: SgNode, links: JavaScriptLinks): boolean {
  if (kindOf(object) !== "object") return false;
  let isListed = true;
  for (const entry of parts(object)) {
    const key = field("key", "name")(entry)[0] ?? entry;
    const local = key === entry ? entry.text() : identifierIn(entry, "value");
    if (!kindOf(key).endsWith("property_identifier")) isListed = false;
    else links.exports.set(key.text(), { line: lineOf(entry), local });
  }
  return isListed;
}

function markSuppressed(imports: Import[], lines: string[]): void {
  for (const each of imports) each.guarded ||= SUPPRESSION_COMMENT.test(lines[each.line - 2] ?? "");
}
