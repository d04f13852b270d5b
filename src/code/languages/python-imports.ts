// Reads Python's imports, and resolves them to files in the repository.
import { posix } from "node:path";
import { unique } from "../../support/lists.js";
import { memoised, once } from "../../support/memo.js";
import { foldersAbove, stemOf } from "../../support/text.js";
import {
  type Export,
  type Import,
  type Links,
  type Locator,
  type Missing,
  type Module,
  moduleOf,
  type ModuleSystem,
} from "../resolve/module-system.js";
import type { TreeFiles } from "../resolve/tree-files.js";
import {
  child,
  field,
  fieldText,
  kindOf,
  lineOf,
  type SgNode,
  type SyntaxTree,
  wordsIn,
} from "../syntax/nodes.js";

/**
 * The standard library's modules. An import of one still works after the project deletes its own
 * backport or a file of the same name.
 */
const STANDARD_LIBRARY =
  `abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore
  atexit audioop base64 bdb binascii bisect builtins bz2 calendar cgi cgitb chunk cmath cmd code
  codecs codeop collections colorsys compileall compression concurrent configparser contextlib
  contextvars copy copyreg cProfile crypt csv ctypes curses dataclasses datetime dbm decimal
  difflib dis distutils doctest email encodings ensurepip enum errno faulthandler fcntl filecmp
  fileinput fnmatch fractions ftplib functools gc genericpath getopt getpass gettext glob
  graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib inspect io
  ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap marshal
  math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath
  nturl2path numbers opcode operator optparse os ossaudiodev pathlib pdb pickle pickletools
  pipes pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty pwd
  py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re readline reprlib resource
  rlcompleter runpy sched secrets select selectors shelve shlex shutil signal site smtpd smtplib
  sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants sre_parse ssl stat
  statistics string stringprep struct subprocess sunau symtable sys sysconfig syslog tabnanny
  tarfile telnetlib tempfile termios textwrap this threading time timeit tkinter token tokenize
  tomllib trace traceback tracemalloc tty turtle turtledemo types typing unicodedata unittest
  urllib uu uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc
  zipapp zipfile zipimport zlib zoneinfo`.split(/\s+/);

/** Matches the files that list a project's dependencies. */
const REQUIREMENTS =
  /(^|\/)(pyproject\.toml|setup\.(py|cfg)|Pipfile|environment\.ya?ml|(uv|poetry|pdm|Pipfile)\.lock)$|requirements.*\.(txt|in)$/;

/** Matches the ways in which a module can define names at run time. */
const DYNAMIC = /^def __getattr__|^__getattr__|\b(?:globals|locals|vars)\(\)|\bsys\.modules\[/m;
const STATEMENTS = ["import_statement", "import_from_statement"];
/** These nodes bind names that the language's `declarations` do not cover. */
const BINDERS = ["pattern_list", "tuple_pattern", "as_pattern_target", "type_alias_statement"];
const GUARDS = ["try_statement", "if_statement", "with_statement"];
const FUNCTION = "function_definition";
const PROJECT_FILES = ["pyproject.toml", "setup.py", "setup.cfg"];
/** These files become compiled or generated modules, whose names cannot be read. */
const COMPILED = [".pyx", ".c", ".cpp", ".rs", ".so", ".py.in"];

/**
 * Whether only the repository can supply this module, as nothing suggests another source for it.
 */
async function hasNoOtherSource(specifier: string, files: TreeFiles): Promise<boolean> {
  const names = specifier.split(".");
  const [top = ""] = names;
  if (STANDARD_LIBRARY.includes(top)) return false;

  // A script or a test runner can put any folder on the search path.
  const stem = `/${posix.join(...names)}`;
  const paths = [...files.paths];
  const hasSameName = (path: string): boolean =>
    `/${path}`.includes(`${stem}.`) || `/${path}`.includes(`${stem}/`);
  if (paths.some(hasSameName)) return false;

  // A partial match is enough, because a package such as PyYAML supplies the module `yaml`.
  const texts = await Promise.all(paths.filter((path) => REQUIREMENTS.test(path)).map(files.read));
  return !texts.some((text = "") => lettersOf(text).includes(lettersOf(top)));
}

function lettersOf(text: string): string {
  return text.toLowerCase().replace(/[-_.]/g, "");
}

function importsOf(statement: SgNode, guarded: boolean): Import[] {
  const from = fieldText(statement, "module_name");
  if (from && child("wildcard_import")(statement).length > 0) {
    return [{ specifier: from, names: [], line: lineOf(statement), guarded }];
  }
  return field("name")(statement).flatMap((entry): Import[] => {
    const name = fieldText(entry, "name") ?? entry.text();
    const alias = fieldText(entry, "alias");
    const where = { line: lineOf(entry), guarded };
    if (from) return [{ specifier: from, names: [name], local: alias ?? name, ...where }];
    // `import a.b` loads a.b and binds a.
    const [top = name] = name.split(".");
    const bound = { specifier: alias ? name : top, names: [], local: alias ?? top, ...where };
    return bound.specifier === name ? [bound] : [{ specifier: name, names: [], ...where }, bound];
  });
}

function linksOf(parsed: SyntaxTree): Links {
  const imports: Import[] = [];
  const wildcards: Import[] = [];
  const exports = new Map<string, Export>();
  for (const node of parsed.find([...STATEMENTS, ...BINDERS, "global_statement"])) {
    const kind = kindOf(node);
    const around = node.ancestors().map(kindOf);
    const isGlobal = !around.includes(FUNCTION) || kind === "global_statement";
    if (!STATEMENTS.includes(kind)) {
      const words = isGlobal ? wordsIn(node.text()) : [];
      for (const word of words) exports.set(word, { line: lineOf(node) });
      continue;
    }
    const found = importsOf(
      node,
      around.some((each) => GUARDS.includes(each)),
    );
    imports.push(...found);
    if (child("wildcard_import")(node).length > 0) wildcards.push(...found);
    for (const from of isGlobal ? found : []) {
      if (from.local) exports.set(from.local, { line: from.line, local: from.local });
    }
  }
  const open = DYNAMIC.test(parsed.text);
  return { imports, wildcards, forwards: wildcards, exports, open };
}

function locatorIn(files: TreeFiles): Locator {
  const folders = once(() => new Set(files.withExtension(".py").flatMap(foldersAbove)));
  const projects = once(() => {
    const markers = PROJECT_FILES.flatMap((name) => files.named(name));
    return unique(markers.map((file) => posix.dirname(file))).flatMap(withSrc);
  });
  const rootsAbove = memoised((from) =>
    foldersAbove(from)
      .filter((folder) => folder === "." || !files.paths.has(posix.join(folder, "__init__.py")))
      .flatMap(withSrc),
  );

  function moduleAt(path: string, doubtful = false): Module | undefined {
    const stems = [posix.join(path, "__init__"), path];
    const candidates = [".py", ".pyi", ...COMPILED].flatMap((end) => stems.map((at) => at + end));
    const file = candidates.find((candidate) => files.paths.has(candidate));
    if (!file && !folders().has(path)) return undefined;
    const submodule = (name: string): Module | undefined =>
      moduleAt(posix.join(path, name), doubtful);
    return { ...moduleOf(file ? [file] : [], doubtful), submodule };
  }

  function locate(specifier: string, from: string): Module | Missing {
    const dots = /^\.*/.exec(specifier)?.[0].length ?? 0;
    const names = specifier.slice(dots).split(".");
    if (dots > 0) {
      return moduleAt(posix.join(from, "../".repeat(dots), ...names, ".")) ?? { state: "missing" };
    }
    const near = rootsAbove(from);
    const roots = unique([...near, ...projects()]);
    for (const root of roots) {
      const module = moduleAt(posix.join(root, ...names), !near.includes(root));
      if (module) return module;
    }
    // Only a package with an `__init__.py` takes precedence over an installed one of the same name.
    const isOurs = near.some((root) =>
      files.paths.has(posix.join(root, names[0] ?? "", "__init__.py")),
    );
    return { state: "missing", doubtful: !isOurs };
  }

  return { locate: (specifier, from) => Promise.resolve(locate(specifier, from)) };
}

function withSrc(folder: string): string[] {
  return [folder, posix.join(folder, "src")];
}

export const pythonModuleSystem: ModuleSystem = {
  linksOf,
  locatorIn,
  isOwn: hasNoOtherSource,
  importWord: (path) =>
    stemOf(path) === "__init__" ? posix.basename(posix.dirname(path)) : stemOf(path),
  specifiersOn(line, word) {
    const specifier = /^\s*(?:from|import)\s+([\w.]+)/.exec(line)?.[1];
    if (!specifier) return [];
    return [specifier, specifier.endsWith(".") ? specifier + word : `${specifier}.${word}`];
  },
  reexportsIncidentally: (path) => path.endsWith(".py") && !path.endsWith("__init__.py"),
  mayForward: new RegExp(String.raw`\bimport \*|${DYNAMIC.source}`, "m"),
};
