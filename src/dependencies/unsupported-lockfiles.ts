// The lockfiles that have no reader, so that a check can say what it did not compare.
import { posix } from "node:path";

/** Each lockfile's name, with the names of the manifests that it locks. */
const MANIFESTS_BY_LOCKFILE: Record<string, RegExp> = {
  "bun.lockb": /^package\.json$/,
  "deno.lock": /^(package\.json|deno\.jsonc?)$/,
  "pylock.toml": /^pyproject\.toml$/,
  "pixi.lock": /^(pixi|pyproject)\.toml$/,
  "requirements.lock": /^pyproject\.toml$/,
  "conda-lock.yml": /^environment\.ya?ml$/,
  "Gemfile.lock": /^Gemfile$|\.gemspec$/,
  "gems.locked": /^gems\.rb$|\.gemspec$/,
  "composer.lock": /^composer\.json$/,
  "gradle.lockfile": /\.gradle(\.kts)?$/,
  "packages.lock.json": /\.(cs|fs|vb)proj$/,
  "paket.lock": /^paket\.dependencies$/,
  "Package.resolved": /^Package\.swift$/,
  "Podfile.lock": /^Podfile$/,
  "Cartfile.resolved": /^Cartfile$/,
  "pubspec.lock": /^pubspec\.yaml$/,
  "mix.lock": /^mix\.exs$/,
  "rebar.lock": /^rebar\.config$/,
  "conan.lock": /^conanfile\.(py|txt)$/,
  "stack.yaml.lock": /^stack\.yaml$/,
  "flake.lock": /^flake\.nix$/,
  "Chart.lock": /^Chart\.yaml$/,
  "MODULE.bazel.lock": /^MODULE\.bazel$/,
};

/** The usual endings, which also catch the lockfiles of tools that are not listed. */
const LOCKFILE_ENDING = /\.(lockb?|lockfile|lock\.(json|hcl))$/;

/** Whether a file is named like a lockfile, with a reader or without. */
export function hasLockfileName(path: string): boolean {
  return Object.hasOwn(MANIFESTS_BY_LOCKFILE, posix.basename(path)) || LOCKFILE_ENDING.test(path);
}

/** The names of the unsupported lockfiles that may lock a file. */
export function unsupportedLockfilesFor(path: string): string[] {
  return Object.entries(MANIFESTS_BY_LOCKFILE)
    .filter(([, manifests]) => manifests.test(posix.basename(path)))
    .map(([lockfile]) => lockfile);
}
