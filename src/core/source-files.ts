// Tells source from data and assets by a file's name.
import { posix } from "node:path";

const EXTENSIONS = new Set(
  `astro bash bat c cc cjs clj cmake cmd cpp cs css cts cxx dart el erl ex exs fs go gradle graphql
  groovy h hcl hh hpp hs html ipynb java jl js jsx kt kts less lua m md mjs ml mm mts nim nix php pl pm
  proto ps1 py pyi r rb rs scala scss sh sol sql svelte swift tf toml ts tsx vb vue yaml yml zig
  zsh`.split(/\s+/),
);

const NAMES = new Set(["dockerfile", "gemfile", "jenkinsfile", "makefile", "rakefile"]);

const LOCKFILES = new Set(["pnpm-lock.yaml", "pylock.toml", ".terraform.lock.hcl"]);

/** Whether a file has the name of source, and not of data or an asset. */
export function isSourceFile(path: string): boolean {
  const name = posix.basename(path).toLowerCase();
  if (LOCKFILES.has(name)) return false;
  return NAMES.has(name) || EXTENSIONS.has(posix.extname(name).slice(1));
}
