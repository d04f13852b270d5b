import type { Position } from "../../core/check.js";
import { languageOf, moduleSystemOf } from "../languages/index.js";
import type { Declaration } from "../syntax/declarations.js";
import { containsLine, hasWord } from "../syntax/nodes.js";
import type { Use } from "../syntax/uses.js";
import type { Codebase, SourceFile } from "./codebase.js";
import type { Export, Import, Missing, Module, ModuleSystem } from "./module-system.js";
import { escapeRegExp } from "../../support/text.js";

export interface Declared {
  state: "declared";
  file: string;
  line: number;
  /** Several for overloads. None for an export whose declaration cannot be read. */
  declarations: Declaration[];
  /** The re-exports that lead to it, from the user's side. */
  through?: Position[];
  /** The name may mean something else as well, or instead. */
  doubtful?: boolean;
}

/**
 * What a name leads to. `foreign` is anything outside the repository, or behind a link that is
 * itself broken; `unknown` is anything that cannot be followed.
 */
export type Target = Declared | Module | Missing | { state: "foreign" } | { state: "unknown" };

const UNKNOWN: Target = { state: "unknown" };
const FOREIGN: Target = { state: "foreign" };
const MISSING: Target = { state: "missing" };

export function declared(file: string, declarations: Declaration[]): Target {
  const [first] = declarations;
  return first ? { state: "declared", file, line: first.line, declarations } : MISSING;
}

function doubting(target: Target, isDoubtful: boolean | undefined): Target {
  const canDoubt = target.state !== "foreign" && target.state !== "unknown";
  return isDoubtful && canDoubt ? { ...target, doubtful: true } : target;
}

function passedOn(target: Target, file: string, line: number): Target {
  if (target.state !== "declared") return target;
  return { ...target, through: [{ file, line }, ...(target.through ?? [])] };
}

/** One answer from several places that may each hold a name. It is missing only if all say so. */
export function merged(targets: Target[]): Target {
  const found = targets.filter((target) => target.state === "declared");
  const [first] = found;
  if (first) {
    const declarations = found.flatMap((target) => target.declarations);
    // A rival whose declaration cannot be read may be the one that is meant.
    const hasHiddenRival = found.length > 1 && found.some((each) => each.declarations.length === 0);
    const doubtful = hasHiddenRival || found.some((target) => target.doubtful);
    return { ...first, declarations, doubtful };
  }
  const isDoubtful = targets.some((target) => target.state === "missing" && target.doubtful);
  return targets.find((target) => target.state !== "missing") ?? doubting(MISSING, isDoubtful);
}

/** The files and names that one lookup has been through, since re-exports may form a cycle. */
type Seen = Set<string>;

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
   * What a use means. It is always read with the imports of `user`, the file that holds it; `from`
   * is that file's path on this side.
   */
  async use(
    { route, line }: Pick<Use, "route" | "line">,
    user: SourceFile,
    from: string,
  ): Promise<Target> {
    const [head, ...rest] = route ?? [];
    if (head === undefined || !user.links) return UNKNOWN;
    const target = await this.#inScope(head, line, user, from);
    // The fault, if there is one, lies with the first name, which is a use of its own.
    if (target.state === "missing" && rest.length > 0) return UNKNOWN;
    return this.#walk(target, rest, from, new Set());
  }

  /** What runs when a target is called: a type's constructors, or else the target itself. */
  async called(target: Target): Promise<Target> {
    if (target.state !== "declared") return target;
    const [type] = target.declarations;
    const unit = await this.#codebase.unit(target.file);
    const language = languageOf(target.file);
    if (type?.kind !== "type" || !unit) return target;
    const constructors = unit.named(`${type.name}.${language?.constructorName ?? type.word}`);
    if (!constructors.some((each) => each.isConstructor)) return target;
    // Java does not inherit constructors; elsewhere a decorator or a metaclass may replace one.
    const mayDiffer = language?.implicitSelf ? unit.links?.open : type.isOpaque;
    return doubting(
      declared(unit.path, constructors),
      target.doubtful || mayDiffer || unit.damaged,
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
      target = doubting(next, target.doubtful);
    }
    return target;
  }

  async #inScope(name: string, line: number, user: SourceFile, from: string): Promise<Target> {
    const own = (await this.#codebase.unit(from)) ?? user;
    const holders = languageOf(from)?.implicitSelf
      ? user.declarations.filter((each) => each.kind === "type" && containsLine(each, line))
      : [];
    for (const holder of holders.toReversed()) {
      const members = own.named(`${holder.name}.${name}`).filter((each) => !each.isConstructor);
      if (members.length > 0) return doubting(declared(from, members), holder.isOpaque);
    }

    const bound = await this.#bound(name, own, user.links?.imports ?? [], new Set());
    if (bound.state !== "missing") return bound;
    const mayBeInherited = holders.some((holder) => holder.isOpaque);
    return doubting(await this.#unbound(name, user, from), mayBeInherited);
  }

  /** A name that a file declares or imports. */
  async #bound(name: string, unit: SourceFile, imports: Import[], seen: Seen): Promise<Target> {
    const declarations = unit.named(name).filter((each) => each.level === "module");
    const sources = imports.filter((each) => each.local === name);
    const [source] = sources;
    if (!source) return declared(unit.path, declarations);

    const target = await this.import(source, unit.path, seen);
    const rivals = sources.filter(
      (each) => each.specifier !== source.specifier || each.names.join() !== source.names.join(),
    );
    const isAmbiguous = rivals.length + declarations.length > 0;
    return target.state === "missing" ? FOREIGN : doubting(target, isAmbiguous);
  }

  /** A name that comes from the file's own package, from a wildcard, or from nowhere. */
  async #unbound(name: string, { links }: SourceFile, from: string): Promise<Target> {
    const system = moduleSystemOf(from);
    if (!system || !links) return UNKNOWN;
    const home = (await this.#codebase.locator(system)).home?.(from, links);
    const atHome = home ? await this.#inModule(home, name, from, new Set()) : MISSING;
    if (atHome.state !== "missing") return atHome;
    if (system.builtins?.has(name)) return FOREIGN;
    const wild = await this.#inAny(links.wildcards, name, from, new Set());
    // Without a package the name may be a global, and a wildcard may lead out of the repository.
    return wild.state === "missing" ? doubting(atHome, !home || links.wildcards.length > 0) : wild;
  }

  async #inAny(imports: Import[], name: string, from: string, seen: Seen): Promise<Target> {
    const targets = imports.map(async (each) => {
      const source = await this.import(each, from, seen);
      if (source.state === "missing") return UNKNOWN;
      return passedOn(await this.#walk(source, [name], from, seen), from, each.line);
    });
    return merged(await Promise.all(targets));
  }

  async #inModule(module: Module, name: string, from: string, seen: Seen): Promise<Target> {
    const files = await module.files(name);
    const target = merged(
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
    const isAlien = languageOf(path)?.family !== languageOf(from)?.family;
    if (text === undefined || isAlien) return UNKNOWN;
    const isMentioned = mayDeclare(text, name, system);
    if (!isMentioned && !system?.mayForward?.test(text)) return MISSING;

    const unit = await this.#codebase.unit(path);
    if (!unit?.links) return UNKNOWN;
    const entry = unit.links.exports?.get(name);
    if (entry) return this.#exported(entry, unit, seen);
    const own = system?.explicitExports ? MISSING : await this.#bound(name, unit, [], seen);
    if (own.state !== "missing") return own;

    const forwards = name === "default" ? [] : unit.links.forwards;
    const forwarded = await this.#inAny(forwards, name, path, seen);
    const mayHide = unit.links.open || (unit.damaged && isMentioned);
    return forwarded.state === "missing" && mayHide ? UNKNOWN : forwarded;
  }

  /** An export exists even where what stands behind it cannot be found. */
  async #exported({ line, local, from }: Export, unit: SourceFile, seen: Seen): Promise<Target> {
    let target = UNKNOWN;
    if (from) target = await this.import(from, unit.path, seen);
    if (local) target = await this.#bound(local, unit, unit.links?.imports ?? [], seen);
    const isFound = target.state === "declared" || target.state === "module";
    if (!isFound) return { state: "declared", file: unit.path, line, declarations: [] };
    return passedOn(target, unit.path, line);
  }

  async #inType({ file, declarations }: Declared, word: string): Promise<Target> {
    const [owner] = declarations;
    if (!owner) return FOREIGN;
    const system = moduleSystemOf(file);
    const units = await this.#withMembers(file, word);
    const members = units.map((unit) => {
      const named = unit.named(`${owner.name}.${word}`);
      return declared(
        unit.path,
        named.filter((each) => !each.isConstructor),
      );
    });
    const target = merged(members);
    const mayHide =
      declarations.some((each) => each.isOpaque) ||
      units.some((unit) => unit.damaged || unit.links?.open);
    // Where overloads are inherited, even a member that is found may not be the one that is meant.
    if (target.state !== "missing") {
      return doubting(target, mayHide && languageOf(file)?.implicitSelf);
    }
    const isClosed = system?.closedTypes && owner.kind === "type" && !system.builtins?.has(word);
    return isClosed && !mayHide ? target : UNKNOWN;
  }

  /** The files that may declare a member of a type that `file` declares. */
  async #withMembers(file: string, word: string): Promise<SourceFile[]> {
    const system = moduleSystemOf(file);
    const unit = await this.#codebase.unit(file);
    if (!unit?.links || !system?.scatteredMethods) return unit ? [unit] : [];
    const home = (await this.#codebase.locator(system)).home?.(file, unit.links);
    const units = ((await home?.files(word)) ?? []).map(async (path) =>
      path === file || mayDeclare((await this.#codebase.read(path)) ?? "", word, system)
        ? this.#codebase.unit(path)
        : undefined,
    );
    return (await Promise.all(units)).filter((each) => each !== undefined);
  }
}
