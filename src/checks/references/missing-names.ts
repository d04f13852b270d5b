// REF-01: finds uses of an export or a file that the change removes.
import { languageOf, moduleSystemOf } from "../../code/languages/index.js";
import type { Evidence } from "../../code/references/analyze.js";
import type { ReferenceContext } from "../../code/references/context.js";
import type { ChangedSymbol } from "../../code/references/file-changes.js";
import type { Reference } from "../../code/references/references.js";
import type { Target } from "../../code/resolve/resolver.js";
import { hasWord, isDistinctive } from "../../code/syntax/nodes.js";
import { addedLines } from "../../core/changed-lines.js";
import type { Position } from "../../core/check.js";
import { lockKind, manifestKind } from "../../dependencies/reader.js";
import { splitLines } from "../../support/text.js";
import type { Check } from "../check.js";
import {
  type BrokenReference,
  hitsOf,
  mustResolve,
  sameNameDeclarations,
} from "./broken-reference.js";

/** Files from which a build generates code. */
const SCHEMA = /\.(?:proto|thrift|graphqls?|avsc|xsd|g4|templ|tmpl|in|pyx|sql)$/;
const GENERATED = /\bgenerated\b.*\b(?:by|do not edit)\b|@generated/i;
/** Files other than manifests that can add a dependency. */
const BUILD_FILE =
  /(^|\/)(setup\.(py|cfg)|environment\.ya?ml|BUILD(\.bazel)?|\.gitmodules)$|\.jar$/;
const HEADER_CHARS = 1000;
const MAX_SYMBOLS = 100;

export const missingNames: Check = {
  id: "REF-01",
  title: "A removed export or file that is still used",
  owner: "cross-file",
  category: "correctness",
  async run({ code: { evidence } }) {
    const broken = evidence.references.filter(
      ({ now, before }) => now.state === "missing" && ["declared", "module"].includes(before.state),
    );
    const removed = evidence.symbols.filter((symbol) => symbol.change === "removed");
    const problems = await Promise.all([
      ...broken.map((reference) => checkResolvedUse(reference, evidence.context)),
      ...removed.slice(0, MAX_SYMBOLS).map((symbol) => checkUnresolvedUses(symbol, evidence)),
    ]);
    return hitsOf(problems.flat());
  },
};

async function checkResolvedUse(
  reference: Reference,
  context: ReferenceContext,
): Promise<BrokenReference[]> {
  const goneModule = await goneModuleOf(reference, context);
  const cause = await originOf(goneModule ?? reference.before, context);
  if (!cause) return [];
  const ignored = await ignoredSince(cause.file, context);
  if (ignored === "now") return [];

  const { specifier, word } = reference;
  const name = word === "default" ? `the default export of \`${specifier}\`` : `\`${word}\``;
  const summary = goneModule
    ? `Imports \`${specifier}\`, which no longer leads to a file`
    : `Uses ${name}, which is no longer there`;
  const isProved = !ignored && (await isProvable(reference, context));
  if (!isProved || (await mayBeGenerated(word, cause, context))) {
    return [{ reference, cause, summary }];
  }
  const movedTo = context.input.sources.find((source) => source.oldPath === cause.file)?.path;
  const proof = {
    why: `Before the change it led to ${cause.file}, and now it leads nowhere.`,
    impact: "It fails when this file is compiled, loaded or run.",
    fix: movedTo
      ? `Take it from ${movedTo}.`
      : "Point it at what replaces it, or restore the original.",
  };
  return [{ reference, cause, summary, proof }];
}

async function isProvable(reference: Reference, context: ReferenceContext): Promise<boolean> {
  const { now, before, user, role } = reference;
  if (isDoubtful(before)) return false;
  if (isDoubtful(now) && !(await importsOwnModule(reference, context))) return false;
  // JavaScript reads an absent property as undefined, which the code may be testing for.
  const isHarmless = languageOf(user.path)?.name === "JavaScript" && role === "value";
  return !isHarmless && mustResolve(reference);
}

function isDoubtful(target: Target): boolean {
  return "doubtful" in target && target.doubtful === true;
}

/**
 * Whether the import must refer to the project's own module. A removed module could now come from a
 * library, but that is unlikely unless the change also edits the dependencies.
 */
async function importsOwnModule(
  { specifier, user }: Reference,
  context: ReferenceContext,
): Promise<boolean> {
  const { input, resolvers, codebases } = context;
  if (specifier === undefined) return false;
  const changed = [...input.change.files.map(({ path }) => path), ...input.change.leftOut];
  if (changed.some((path) => manifestKind(path) || lockKind(path) || BUILD_FILE.test(path))) {
    return false;
  }
  if (!isDoubtful(await resolvers.new.module(specifier, user.path))) return false;
  const files = await codebases.new.files();
  return moduleSystemOf(user.path)?.isOwn?.(specifier, files, user.path) ?? false;
}

/** If an import's whole module is now missing, returns what it resolved to in the base. */
async function goneModuleOf(
  reference: Reference,
  context: ReferenceContext,
): Promise<Target | undefined> {
  const { specifier, user } = reference;
  if (specifier === undefined) return undefined;
  const now = await context.resolvers.new.module(specifier, user.path);
  const oldPath = context.changes.get(user.path)?.source.oldPath ?? user.path;
  return now.state === "missing" ? context.resolvers.old.module(specifier, oldPath) : undefined;
}

/**
 * Locates the cause in the base: the last declaration or re-export on the way to the name that the
 * change removed.
 */
async function originOf(
  target: Target,
  { codebases }: ReferenceContext,
): Promise<Position | undefined> {
  if (target.state === "declared") {
    for (const { file, line } of [target, ...(target.through ?? []).toReversed()]) {
      const [old, now] = await Promise.all([codebases.old.read(file), codebases.new.read(file)]);
      const text = splitLines(old ?? "")[line - 1] ?? "";
      if (!splitLines(now ?? "").includes(text)) return { file, line, side: "old" };
    }
    return { file: target.file, line: target.line, side: "old" };
  }
  const [file] = target.state === "module" ? await target.files("") : [];
  return file === undefined ? undefined : { file, line: 1, side: "old" };
}

/**
 * Tells since when `.gitignore` covers a file that is no longer tracked. A newly ignored file is
 * still on disk, or is written by the build. An older pattern is weaker evidence, because `build`
 * also matches a source package of that name.
 */
async function ignoredSince(
  path: string,
  { codebases }: ReferenceContext,
): Promise<"now" | "before" | undefined> {
  const [old, now] = await Promise.all([codebases.old.files(), codebases.new.files()]);
  if (now.paths.has(path) || !(await now.ignores(path))) return undefined;
  return (await old.ignores(path)) ? "before" : "now";
}

async function mayBeGenerated(
  word: string,
  cause: Position,
  context: ReferenceContext,
): Promise<boolean> {
  const header = (await context.codebases.old.read(cause.file))?.slice(0, HEADER_CHARS) ?? "";
  if (GENERATED.test(header)) return true;
  return context.input.sources.some((source) => {
    const after = source.after ?? "";
    if (SCHEMA.test(source.path)) return hasWord(after, word);
    const isDirective = (text: string): boolean => text.includes("//go:generate");
    return isDirective(after) && addedLines(source).some(({ text }) => isDirective(text));
  });
}

/** Reports uses that imports could not resolve, but only if no declaration of the name is left. */
async function checkUnresolvedUses(
  symbol: ChangedSymbol,
  evidence: Evidence,
): Promise<BrokenReference[]> {
  const { name, word, oldFile, declaration } = symbol;
  const { resolved, byName } = evidence.usersOf(symbol);
  const isCallable = declaration.kind === "function";
  // When a macro confuses the parser, a local such as `i` or `size` looks like a module's variable.
  const mayBeLocal = declaration.kind === "value" && /^[a-z\d]+$/.test(word);
  const suspects = [
    ...resolved.filter(({ now }) => now.state === "unknown"),
    ...byName.filter(
      ({ via }) => isDistinctive(word) || via === "scope" || (via === "nothing" && !mayBeLocal),
    ),
  ].filter((use) => !use.guarded && (!isCallable || declaration.level === "module" || use.call));
  // Fields and constructors can be created in so many ways that a missing one proves little.
  const isField =
    declaration.kind === "value" && declaration.level === "member" && !declaration.isVariant;
  if (suspects.length === 0 || isField || declaration.isConstructor) return [];
  if ((await sameNameDeclarations(symbol, evidence)).length > 0) return [];

  return suspects.map((reference) => ({
    reference,
    cause: { file: oldFile, line: declaration.line, side: "old" },
    summary: `May still use \`${name}\`, which the change removes`,
  }));
}
