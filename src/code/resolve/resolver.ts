// Resolves a name to its declaration, through imports, re-exports and members.
import type { Position } from "../../core/check.js";
import { escapeRegExp } from "../../support/text.js";
import { languageOf, moduleSystemOf } from "../languages/index.js";
import type { Declaration } from "../syntax/declarations.js";
import { containsLine, hasWord } from "../syntax/nodes.js";
import type { Use } from "../syntax/uses.js";
import type { Codebase, SourceFile } from "./codebase.js";
import type { Export, Import, Missing, Module, ModuleSystem } from "./module-system.js";

export interface Declared {
  state: "declared";
  file: string;
  line: number;
  /** Overloads give several. The list is empty for an export whose declaration cannot be read. */
  declarations: Declaration[];
  /** The re-exports that lead to it, starting with the one nearest to the use. */
  through?: Position[];
  /** The name may refer to something else as well, or instead. */
  doubtful?: boolean;
}

/**
 * The result of resolving a name. It is `foreign` if the name is outside the repository or behind
 * an import that is itself broken, and `unknown` if it cannot be followed.
 */
export type Target = Declared | Module | Missing | { state: "foreign" } | { state: "unknown" };

/** The pairs of file and name that a lookup has visited, since re-exports may form a cycle. */
type Seen = Set<string>;

const UNKNOWN: Target = { state: "unknown" };
const FOREIGN: Target = { state: "foreign" };
const MISSING: Target = { state: "missing" };

export function declared(file: string, declarations: Declaration[]): Target {
  const [first] = declarations;
  return first ? { state: "declared", file, line: first.line, declarations } : MISSING;
}

function withDoubt(target: Target, isDoubtful: boolean | undefined): Target {
  const canDoubt = target.state !== "foreign" && target.state !== "unknown";
  return isDoubtful && canDoubt ? { ...target, doubtful: true } : target;
}

function viaReexport(target: Target, file: string, line: number): Target {
  if (target.state !== "declared") return target;
  return { ...target, through: [{ file, line }, ...(target.through ?? [])] };
}

/** Combines the results from several places. The name is missing only if it is missing in all. */
function mergeTargets(targets: Target[]): Target {
  const found = targets.filter((target) => target.state === "declared");
  const [first] = found;
  if (first) {
    const declarations = found.flatMap((target) => target.declarations);
    // A match whose declaration cannot be read may be the one that the code means.
    const hasUnreadableMatch =
      found.length > 1 && found.some((each) => each.declarations.length === 0);
    const doubtful = hasUnreadableMatch || found.some((target) => target.doubtful);
    return { ...first, declarations, doubtful };
  }
  const isDoubtful = targets.some((target) => target.state === "missing" && target.doubtful);
  return targets.find((target) => target.state !== "missing") ?? withDoubt(MISSING, isDoubtful);
}

function mayDeclare(text: string, name: string, system: ModuleSystem | undefined): boolean {
  return hasWord(text, name) && (system?.mayDeclare?.(escapeRegExp(name)).test(text) ?? true);
}

/** Follows names through imports, re-exports and members, on one side of the change. */
export class Resolver {
  readonly #codebase: Codebase;

  constructor(codebase: Codebase) {
    this.#codebase = codebase;
  }

  async module(specifier: string, from: string): Promise<Target> {
    const system = moduleSystemOf(from);
    return system ? (await this.#codebase.locator(system)).locate(specifier, from) : UNKNOWN;
  }

  async import(
    { specifier, names }: Import,
    from: string,
    seen: Seen = new Set(),
  ): Promise<Target> {
    const module = await this.module(specifier, from);
    return module.state === "missing" ? module : this.#walk(module, names, from, seen);
  }

  /**
   * Resolves a use. The imports always come from `user`, the file that contains the use, while
   * `from` is that file's path on this side of the change.
   */
  async use(
    { route, line }: Pick<Use, "route" | "line">,
    user: SourceFile,
    from: string,
  ): Promise<Target> {
    const [head, ...rest] = route ?? [];
    if (head === undefined || !user.links) return UNKNOWN;
    const target = await this.#inScope(head, line, user, from);
    // If the first name is missing, that is reported for its own use, and not again for its
    // members.
    if (target.state === "missing" && rest.length > 0) return UNKNOWN;
    return this.#walk(target, rest, from, new Set());
  }

  /** Resolves a call of a type to its constructors. Any other target is returned as it is. */
  async called(target: Target): Promise<Target> {
    if (target.state !== "declared") return target;
    const [type] = target.declarations;
    const sourceFile = await this.#codebase.sourceFile(target.file);
    const language = languageOf(target.file);
    if (type?.kind !== "type" || !sourceFile) return target;
    const constructors = sourceFile.named(`${type.name}.${language?.constructorName ?? type.word}`);
    if (!constructors.some((each) => each.isConstructor)) return target;
    // Java does not inherit constructors. In other languages a decorator or a metaclass may replace
    // one.
    const mayDiffer = language?.implicitSelf ? sourceFile.links?.open : type.isOpaque;
    return withDoubt(
      declared(sourceFile.path, constructors),
      target.doubtful || mayDiffer || sourceFile.hasSyntaxErrors,
    );
  }

  async #walk(start: Target, names: string[], from: string, seen: Seen): Promise<Target> {
    let target = start;
    for (const name of names) {
      if (target.state !== "module" && target.state !== "declared") return target;
      const next =
        target.state === "module"
          ? await this.#inModule(target, name, from, seen)
          : await this.#inType(target, name);
      target = withDoubt(next, target.doubtful);
    }
    return target;
  }

  async #inScope(name: string, line: number, user: SourceFile, from: string): Promise<Target> {
    const own = (await this.#codebase.sourceFile(from)) ?? user;
    const holders = languageOf(from)?.implicitSelf
      ? user.declarations.filter((each) => each.kind === "type" && containsLine(each, line))
      : [];
    for (const holder of holders.toReversed()) {
      const members = own.named(`${holder.name}.${name}`).filter((each) => !each.isConstructor);
      if (members.length > 0) return withDoubt(declared(from, members), holder.isOpaque);
    }

    const bound = await this.#bound(name, own, user.links?.imports ?? [], new Set());
    if (bound.state !== "missing") return bound;
    const mayBeInherited = holders.some((holder) => holder.isOpaque);
    return withDoubt(await this.#unbound(name, user, from), mayBeInherited);
  }

  /** Resolves a name that the file declares or imports. */
  async #bound(
    name: string,
    sourceFile: SourceFile,
    imports: Import[],
    seen: Seen,
  ): Promise<Target> {
    const declarations = sourceFile.named(name).filter((each) => each.level === "module");
    const sources = imports.filter((each) => each.local === name);
    const [source] = sources;
    if (!source) return declared(sourceFile.path, declarations);

    const target = await this.import(source, sourceFile.path, seen);
    const conflicting = sources.filter(
      (each) => each.specifier !== source.specifier || each.names.join() !== source.names.join(),
    );
    const isAmbiguous = conflicting.length + declarations.length > 0;
    return target.state === "missing" ? FOREIGN : withDoubt(target, isAmbiguous);
  }

  /** Resolves any other name through the file's own package, the built-ins and wildcard imports. */
  async #unbound(name: string, { links }: SourceFile, from: string): Promise<Target> {
    const system = moduleSystemOf(from);
    if (!system || !links) return UNKNOWN;
    const home = (await this.#codebase.locator(system)).home?.(from, links);
    const atHome = home ? await this.#inModule(home, name, from, new Set()) : MISSING;
    if (atHome.state !== "missing") return atHome;
    if (system.builtins?.has(name)) return FOREIGN;
    const wild = await this.#inAny(links.wildcards, name, from, new Set());
    // Without a package the name may be a global, and a wildcard may lead out of the repository.
    return wild.state === "missing" ? withDoubt(atHome, !home || links.wildcards.length > 0) : wild;
  }

  async #inAny(imports: Import[], name: string, from: string, seen: Seen): Promise<Target> {
    const targets = imports.map(async (each) => {
      const source = await this.import(each, from, seen);
      if (source.state === "missing") return UNKNOWN;
      return viaReexport(await this.#walk(source, [name], from, seen), from, each.line);
    });
    return mergeTargets(await Promise.all(targets));
  }

  async #inModule(module: Module, name: string, from: string, seen: Seen): Promise<Target> {
    const files = await module.files(name);
    const target = mergeTargets(
      await Promise.all(files.map((file) => this.#inFile(file, name, from, seen))),
    );
    const isSettled = target.state === "declared" && target.declarations.length > 0;
    return isSettled ? target : (module.submodule?.(name) ?? target);
  }

  async #inFile(path: string, name: string, from: string, seen: Seen): Promise<Target> {
    const key = `${path}\0${name}`;
    if (seen.has(key)) return MISSING;
    seen.add(key);

    const system = moduleSystemOf(from);
    const text = await this.#codebase.read(path);
    const isOtherFamily = languageOf(path)?.family !== languageOf(from)?.family;
    if (text === undefined || isOtherFamily) return UNKNOWN;
    const isMentioned = mayDeclare(text, name, system);
    if (!isMentioned && !system?.mayForward?.test(text)) return MISSING;

    const sourceFile = await this.#codebase.sourceFile(path);
    if (!sourceFile?.links) return UNKNOWN;
    const entry = sourceFile.links.exports?.get(name);
    if (entry) return this.#exported(entry, sourceFile, seen);
    const own = system?.explicitExports ? MISSING : await this.#bound(name, sourceFile, [], seen);
    if (own.state !== "missing") return own;

    const forwards = name === "default" ? [] : sourceFile.links.forwards;
    const forwarded = await this.#inAny(forwards, name, path, seen);
    const mayHide = sourceFile.links.open || (sourceFile.hasSyntaxErrors && isMentioned);
    return forwarded.state === "missing" && mayHide ? UNKNOWN : forwarded;
  }

  /** Resolves an export. It counts as declared even if what it refers to cannot be found. */
  async #exported(
    { line, local, from }: Export,
    sourceFile: SourceFile,
    seen: Seen,
  ): Promise<Target> {
    let target = UNKNOWN;
    if (from) target = await this.import(from, sourceFile.path, seen);
    if (local) target = await this.#bound(local, sourceFile, sourceFile.links?.imports ?? [], seen);
    const isFound = target.state === "declared" || target.state === "module";
    if (!isFound) return { state: "declared", file: sourceFile.path, line, declarations: [] };
    return viaReexport(target, sourceFile.path, line);
  }

  async #inType({ file, declarations }: Declared, word: string): Promise<Target> {
    const [owner] = declarations;
    if (!owner) return FOREIGN;
    const system = moduleSystemOf(file);
    const sourceFiles = await this.#withMembers(file, word);
    const members = sourceFiles.map((sourceFile) => {
      const named = sourceFile.named(`${owner.name}.${word}`);
      return declared(
        sourceFile.path,
        named.filter((each) => !each.isConstructor),
      );
    });
    const target = mergeTargets(members);
    const mayHide =
      declarations.some((each) => each.isOpaque) ||
      sourceFiles.some((sourceFile) => sourceFile.hasSyntaxErrors || sourceFile.links?.open);
    // In a language that inherits overloads, the call may mean an inherited one instead.
    if (target.state !== "missing") {
      return withDoubt(target, mayHide && languageOf(file)?.implicitSelf);
    }
    const isClosed = system?.closedTypes && owner.kind === "type" && !system.builtins?.has(word);
    return isClosed && !mayHide ? target : UNKNOWN;
  }

  /** Lists the files that may declare a member of a type that `file` declares. */
  async #withMembers(file: string, word: string): Promise<SourceFile[]> {
    const system = moduleSystemOf(file);
    const sourceFile = await this.#codebase.sourceFile(file);
    if (!sourceFile?.links || !system?.methodsInAnyFile) return sourceFile ? [sourceFile] : [];
    const home = (await this.#codebase.locator(system)).home?.(file, sourceFile.links);
    const sourceFiles = ((await home?.files(word)) ?? []).map(async (path) =>
      path === file || mayDeclare((await this.#codebase.read(path)) ?? "", word, system)
        ? this.#codebase.sourceFile(path)
        : undefined,
    );
    return (await Promise.all(sourceFiles)).filter((each) => each !== undefined);
  }
}
