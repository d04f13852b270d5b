// Reads Rust's Cargo.toml and Cargo.lock.
import type { DeclaredDependency, Ecosystem, Lockfile, Manifest, Member } from "../model.js";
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

const SCOPES = ["dependencies", "dev-dependencies", "build-dependencies"];
const MAX_LOCK_VERSION = 4;

export const cargo: Ecosystem = {
  name: "crates.io",
  manifests: [{ files: /(^|\/)Cargo\.toml$/, parse: parseManifest }],
  lockfiles: [
    { file: "Cargo.lock", manifest: "Cargo.toml", refresh: "cargo check", parse: parseLock },
  ],
  pinned: (range) => (range.startsWith("=") ? exactVersion(range.slice(1).trim()) : undefined),
  excludes: (range, version) => rangeExcludes(range, version, "^"),
};

async function parseManifest(text: string): Promise<Manifest> {
  const toml = await parseToml(text);
  const holders = [toml, ...entriesAt(toml, "target").map(([, target]) => target)];
  const own = SCOPES.flatMap((scope) =>
    holders
      .flatMap((holder) => entriesAt(holder, scope))
      .map(([key, entry]) => declare(key, entry, scope)),
  );
  const shared = entriesAt(toml, "workspace", "dependencies");
  const patches = entriesAt(toml, "patch").flatMap(([, registry]) => entriesAt(registry));
  const offered = [
    ...shared.map(([key, entry]) => declare(key, entry, "workspace")),
    ...patches.map(([key, entry]) => declare(key, entry, "patch")),
  ];
  return {
    name: textAt(toml, "package", "name"),
    version: textAt(toml, "package", "version"),
    licence: textAt(toml, "package", "license") ?? textAt(toml, "workspace", "package", "license"),
    unpublished: valueAt(toml, "package", "publish") === false,
    declarations: [...own, ...offered.map((each) => ({ ...each, mayBeUnlocked: true }))],
    redirected: shared.filter(([, entry]) => textAt(entry, "package")).map(([key]) => key),
    workspace: textsAt(toml, "workspace", "members"),
  };
}

function declare(key: string, entry: unknown, scope: string): DeclaredDependency {
  const address = textAt(entry, "git") ?? textAt(entry, "registry");
  const remote = address === undefined ? undefined : sourceOf(address);
  return {
    name: textAt(entry, "package") ?? key,
    range: textAt(entry) ?? textAt(entry, "version") ?? "",
    scope,
    source: textAt(entry, "path") === undefined ? remote : LOCAL,
    inherited: valueAt(entry, "workspace") === true,
  };
}

async function parseLock(text: string): Promise<Lockfile> {
  const toml = await parseToml(text);
  checkFormatVersion(valueAt(toml, "version"), MAX_LOCK_VERSION);
  const entries = listAt(toml, "package");
  return {
    packages: entries.map((entry) => {
      const address = textAt(entry, "source");
      return {
        name: textAt(entry, "name") ?? "",
        version: textAt(entry, "version") ?? "",
        source: address === undefined ? LOCAL : sourceOf(address),
      };
    }),
    members: entries.filter((entry) => textAt(entry, "source") === undefined).map(member),
  };
}

function member(entry: unknown): Member {
  const names = textsAt(entry, "dependencies").map((each) => each.replace(/ .*/, ""));
  return { name: textAt(entry, "name"), requests: requestsOf(names.map((name) => [name])) };
}
