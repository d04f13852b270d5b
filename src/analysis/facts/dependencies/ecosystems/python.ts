import { splitLines } from "../../../../core/text.js";
import { entriesAt, listAt, parseToml, textAt, textsAt, valueAt } from "../documents.js";
import type { Declaration, Ecosystem, Manifest } from "../model.js";
import { LOCAL, sourceOf } from "../sources.js";
import { exactVersion, rangeExcludes } from "../versions.js";
import { normaliseName, PYTHON_LOCKFILES, sourceOfTable } from "./python-locks.js";

/** PEP 508: a name, extras, then `@` and an address or else a range, then `;` and a marker. */
const REQUIREMENT =
  /^([a-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:@\s*(\S+)|([(<>=!~][^;]*))?\s*(;.*)?$/i;
/** A comment, or an option of pip's such as `--hash`, at the end of a line. */
const TRAILER = /(^|\s)(#|--|\\$).*/;
const INDEX_OPTION = /^(?:-i|--index-url)[ =]+(\S+)/m;
const EGG_ADDRESS = /^(?:-e\s+)?(\S+)#egg=([\w.-]+)/;

export const python: Ecosystem = {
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
    line.replace(TRAILER, "").replace(EGG_ADDRESS, "$2 @ $1"),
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

function standardDeclarations(toml: unknown): Declaration[] {
  const lists: [scope: string, list: unknown][] = [
    ["dependencies", valueAt(toml, "project", "dependencies")],
    ["dev", valueAt(toml, "tool", "uv", "dev-dependencies")],
    ...entriesAt(toml, "project", "optional-dependencies"),
    ...entriesAt(toml, "dependency-groups"),
  ];
  return lists.flatMap(([scope, list]) => fromRequirements(textsAt(list), scope));
}

function poetryDeclarations(poetry: unknown): Declaration[] {
  const groups = entriesAt(poetry, "group");
  return [
    ...fromTable(valueAt(poetry, "dependencies"), "dependencies"),
    ...fromTable(valueAt(poetry, "dev-dependencies"), "dev"),
    ...groups.flatMap(([scope, group]) => fromTable(valueAt(group, "dependencies"), scope)),
  ].filter(({ name }) => name !== "python");
}

function fromRequirements(requirements: string[], scope: string): Declaration[] {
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
function fromTable(table: unknown, scope: string): Declaration[] {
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
