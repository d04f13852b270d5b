// Reads Python's manifests, and the lockfiles of uv, Poetry, PDM and Pipenv.
import { splitLines } from "../../support/text.js";
import type {
  DeclaredDependency,
  Ecosystem,
  LockedPackage,
  Lockfile,
  LockFormat,
  Manifest,
  Member,
} from "../model.js";
import {
  checkFormatVersion,
  entriesAt,
  listAt,
  LOCAL,
  parseToml,
  requestsOf,
  sourceOf,
  textAt,
  textsAt,
  valueAt,
} from "../parse.js";
import { exactVersion, rangeExcludes } from "../versions.js";

const LOCAL_KEYS = ["path", "editable", "virtual", "directory", "workspace"];
const REMOTE_KEYS = ["git", "url", "registry", "file"];
const MAX_VERSIONS = { uv: 1, poetry: 2, pdm: 4, pipenv: 6 };

const PYTHON_LOCKFILES: LockFormat[] = [
  { file: "uv.lock", manifest: "pyproject.toml", refresh: "uv lock", parse: parseUv },
  {
    file: "poetry.lock",
    manifest: "pyproject.toml",
    refresh: "poetry lock",
    parse: parsePoetryOrPdm,
  },
  {
    file: "pdm.lock",
    manifest: "pyproject.toml",
    refresh: "pdm lock",
    scopes: ["dependencies"],
    parse: parsePoetryOrPdm,
  },
  { file: "Pipfile.lock", manifest: "Pipfile", refresh: "pipenv lock", parse: parsePipenv },
];

/** PEP 508: a name, extras, then `@` and an address or else a range, then `;` and a marker. */
const REQUIREMENT =
  /^([a-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:@\s*(\S+)|([(<>=!~][^;]*))?\s*(;.*)?$/i;
/** A comment, or an option of pip's such as `--hash`, at the end of a line. */
const LINE_SUFFIX = /(^|\s)(#|--|\\$).*/;
const INDEX_OPTION = /^(?:-i|--index-url)[ =]+(\S+)/m;
const EGG_ADDRESS = /^(?:-e\s+)?(\S+)#egg=([\w.-]+)/;

export const pypi: Ecosystem = {
  name: "PyPI",
  manifests: [
    { files: /(^|\/)pyproject\.toml$/, parse: parseProject },
    { files: /(^|\/)Pipfile$/, parse: parsePipfile },
    {
      files: /(^|\/)([\w.-]*requirements[\w.-]*|requirements\/[\w.-]+)\.(txt|in)$/,
      parse: parseRequirements,
    },
  ],
  lockfiles: PYTHON_LOCKFILES,
  pinned: (range) => exactVersion(/^(?:={2,3})?([^=]+)$/.exec(range)?.[1] ?? ""),
  excludes: (range, version) => rangeExcludes(range, version, "="),
};

function parseRequirements(text: string): Manifest {
  const lines = splitLines(text).map((line) =>
    line.replace(LINE_SUFFIX, "").replace(EGG_ADDRESS, "$2 @ $1"),
  );
  const index = INDEX_OPTION.exec(text)?.[1];
  const source = index === undefined ? undefined : sourceOf(index);
  const declarations = fromRequirements(lines, "requirements");
  return { declarations: declarations.map((each) => ({ ...each, source: each.source ?? source })) };
}

async function parsePipfile(text: string): Promise<Manifest> {
  const toml = await parseToml(text);
  const scopes = ["packages", "dev-packages"];
  return { declarations: scopes.flatMap((scope) => fromTable(valueAt(toml, scope), scope)) };
}

async function parseProject(text: string): Promise<Manifest> {
  const toml = await parseToml(text);
  const poetry = valueAt(toml, "tool", "poetry");
  const uv = valueAt(toml, "tool", "uv");
  const project = valueAt(toml, "project") ?? poetry;
  const name = textAt(project, "name");
  const sources = new Map(fromTable(valueAt(uv, "sources"), "").map((each) => [each.name, each]));
  const overrides = fromRequirements(textsAt(uv, "override-dependencies"), "");
  return {
    name: name === undefined ? undefined : normaliseName(name),
    version: textAt(project, "version"),
    licence: textAt(project, "license") ?? textAt(project, "license", "text"),
    declarations: [...standardDeclarations(toml), ...poetryDeclarations(poetry)].map((each) => ({
      ...each,
      source: each.source ?? sources.get(each.name)?.source,
    })),
    redirected: [...overrides.map((each) => each.name), ...sources.keys()],
    workspace: textsAt(uv, "workspace", "members"),
  };
}

function standardDeclarations(toml: unknown): DeclaredDependency[] {
  const lists: [scope: string, list: unknown][] = [
    ["dependencies", valueAt(toml, "project", "dependencies")],
    ["dev", valueAt(toml, "tool", "uv", "dev-dependencies")],
    ...entriesAt(toml, "project", "optional-dependencies"),
    ...entriesAt(toml, "dependency-groups"),
  ];
  return lists.flatMap(([scope, list]) => fromRequirements(textsAt(list), scope));
}

function poetryDeclarations(poetry: unknown): DeclaredDependency[] {
  const groups = entriesAt(poetry, "group");
  return [
    ...fromTable(valueAt(poetry, "dependencies"), "dependencies"),
    ...fromTable(valueAt(poetry, "dev-dependencies"), "dev"),
    ...groups.flatMap(([scope, group]) => fromTable(valueAt(group, "dependencies"), scope)),
  ].filter(({ name }) => name !== "python");
}

function fromRequirements(requirements: string[], scope: string): DeclaredDependency[] {
  return requirements.flatMap((requirement) => {
    const [, name, address, range = "", marker] =
      REQUIREMENT.exec(requirement.trim().replace(/\s+/g, " ")) ?? [];
    if (name === undefined) return [];
    const remote = address === undefined ? undefined : sourceOf(address);
    return {
      name: normaliseName(name),
      range: range.replace(/[\s()]/g, ""),
      scope,
      source: address?.startsWith("file:") ? LOCAL : remote,
      mayBeUnlocked: marker !== undefined,
    };
  });
}

/** Poetry and Pipenv give each name a range, a table, or a list of tables for several platforms. */
function fromTable(table: unknown, scope: string): DeclaredDependency[] {
  return entriesAt(table).map(([name, value]) => {
    const entry = listAt(value)[0] ?? value;
    const conditions = ["markers", "python", "platform", "sys_platform"];
    return {
      name: normaliseName(name),
      range: textAt(entry) ?? textAt(entry, "version") ?? "",
      scope,
      source: sourceOfTable(entry),
      mayBeUnlocked: conditions.some((key) => textAt(entry, key) !== undefined),
    };
  });
}

/** PEP 503: `Foo_Bar` and `foo.bar` are both `foo-bar`. */
function normaliseName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, "-");
}

/** Reads a package's source. All the tools use nearly the same keys for it. */
function sourceOfTable(table: unknown): string | undefined {
  const address = REMOTE_KEYS.map((key) => textAt(table, key)).find(Boolean);
  if (address !== undefined) return /:\/\/|^git@/.test(address) ? sourceOf(address) : LOCAL;
  return LOCAL_KEYS.some((key) => valueAt(table, key)) ? LOCAL : undefined;
}

async function parsePoetryOrPdm(text: string): Promise<Lockfile> {
  const toml = await parseToml(text);
  checkFormatVersion(valueAt(toml, "metadata", "lock-version"), MAX_VERSIONS.poetry);
  checkFormatVersion(valueAt(toml, "metadata", "lock_version"), MAX_VERSIONS.pdm);
  return { packages: listAt(toml, "package").map(locked) };
}

async function parseUv(text: string): Promise<Lockfile> {
  const toml = await parseToml(text);
  checkFormatVersion(valueAt(toml, "version"), MAX_VERSIONS.uv);
  const entries = listAt(toml, "package");
  const own = entries.filter((entry) => sourceOfTable(valueAt(entry, "source")) === LOCAL);
  return { packages: entries.map(locked), members: own.map(member) };
}

function parsePipenv(text: string): Lockfile {
  const json: unknown = JSON.parse(text);
  checkFormatVersion(valueAt(json, "_meta", "pipfile-spec"), MAX_VERSIONS.pipenv);
  const entries = [...entriesAt(json, "default"), ...entriesAt(json, "develop")];
  return {
    packages: entries.map(([name, entry]) => ({
      name: normaliseName(name),
      version: textAt(entry, "version")?.replace(/^==/, "") ?? "",
      source: sourceOfTable(entry),
    })),
  };
}

function nameOf(entry: unknown): string {
  return normaliseName(textAt(entry, "name") ?? "");
}

function locked(entry: unknown): LockedPackage {
  const source = sourceOfTable(valueAt(entry, "source") ?? entry);
  return { name: nameOf(entry), version: textAt(entry, "version") ?? "", source };
}

function member(entry: unknown): Member {
  const groups = ["optional-dependencies", "dev-dependencies"].flatMap((key) =>
    entriesAt(entry, key).flatMap(([, group]) => listAt(group)),
  );
  const needed = [...listAt(entry, "dependencies"), ...groups];
  return { name: nameOf(entry), requests: requestsOf(needed.map((each) => [nameOf(each)])) };
}
