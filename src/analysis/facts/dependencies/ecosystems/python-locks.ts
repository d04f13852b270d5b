import { checkFormatVersion, entriesAt, listAt, parseToml, textAt, valueAt } from "../documents.js";
import type { LockedPackage, LockFormat, Lockfile, Member } from "../model.js";
import { requestsOf } from "../requests.js";
import { LOCAL, sourceOf } from "../sources.js";

const LOCAL_KEYS = ["path", "editable", "virtual", "directory", "workspace"];
const REMOTE_KEYS = ["git", "url", "registry", "file"];
const MAX_VERSIONS = { uv: 1, poetry: 2, pdm: 4, pipenv: 6 };

export const PYTHON_LOCKFILES: LockFormat[] = [
  { file: "uv.lock", manifest: "pyproject.toml", refresh: "uv lock", parse: parseUv },
  { file: "poetry.lock", manifest: "pyproject.toml", refresh: "poetry lock", parse: parseList },
  {
    file: "pdm.lock",
    manifest: "pyproject.toml",
    refresh: "pdm lock",
    scopes: ["dependencies"],
    parse: parseList,
  },
  { file: "Pipfile.lock", manifest: "Pipfile", refresh: "pipenv lock", parse: parsePipenv },
];

/** PEP 503: `Foo_Bar` and `foo.bar` are both `foo-bar`. */
export function normaliseName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, "-");
}

/** The tools agree, nearly, on the keys that say where a package comes from. */
export function sourceOfTable(table: unknown): string | undefined {
  const address = REMOTE_KEYS.map((key) => textAt(table, key)).find(Boolean);
  if (address !== undefined) return /:\/\/|^git@/.test(address) ? sourceOf(address) : LOCAL;
  return LOCAL_KEYS.some((key) => valueAt(table, key)) ? LOCAL : undefined;
}

async function parseList(text: string): Promise<Lockfile> {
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
