// Finds the toolchains and package caches that a command may read, and the variables that name them.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { homeOf } from "../config/user.js";
import { type Environment, findOnPath, foldersOnPath } from "../support/program-path.js";

interface Toolchain {
  /** The variable that names its folder. It is set inside, since the home folder differs there. */
  variable: string;
  /** The usual folder, from the home folder. */
  folder: string;
  /** What may be read in it, where the rest can hold credentials. */
  parts?: string[];
}

const TOOLCHAINS: Toolchain[] = [
  { variable: "NVM_DIR", folder: ".nvm", parts: ["versions"] },
  { variable: "FNM_DIR", folder: ".local/share/fnm" },
  { variable: "VOLTA_HOME", folder: ".volta" },
  { variable: "COREPACK_HOME", folder: ".cache/node/corepack" },
  { variable: "PNPM_HOME", folder: ".local/share/pnpm" },
  { variable: "PYENV_ROOT", folder: ".pyenv" },
  { variable: "UV_PYTHON_INSTALL_DIR", folder: ".local/share/uv/python" },
  { variable: "RUSTUP_HOME", folder: ".rustup" },
  { variable: "CARGO_HOME", folder: ".cargo", parts: ["bin", "registry", "git"] },
  { variable: "GOPATH", folder: "go", parts: ["bin", "pkg"] },
  { variable: "GOMODCACHE", folder: "" },
  { variable: "GOROOT", folder: "" },
  { variable: "JAVA_HOME", folder: "" },
  { variable: "RBENV_ROOT", folder: ".rbenv" },
  { variable: "ASDF_DATA_DIR", folder: ".asdf" },
  { variable: "MISE_DATA_DIR", folder: ".local/share/mise" },
];

/** These programs need the files that are installed around them, wherever that is. */
const PROGRAMS = `node npm pnpm yarn bun deno python python3 go ruby java mvn gradle php cc swift
  dart elixir erl`.split(/\s+/);
const CREDENTIAL = /token|password|:\/\/[^/\s]*@/i;

export function findToolchains(env: Environment): { readable: string[]; variables: Environment } {
  const readable = foldersOnPath(env);
  const variables: Record<string, string> = {};
  for (const { variable, folder, parts = ["."] } of TOOLCHAINS) {
    const place = env[variable]?.split(delimiter)[0] || (folder && join(homeOf(env), folder));
    if (!isAbsolute(place) || !existsSync(place)) continue;
    variables[variable] = place;
    readable.push(...parts.map((part) => join(place, part)));
  }
  for (const program of PROGRAMS) readable.push(...installationOf(findOnPath(program, env)));
  if (variables.CARGO_HOME) readable.push(...cargoSettings(variables.CARGO_HOME));
  return { readable, variables };
}

/** The folders that hold a program and its libraries. */
export function installationOf(program: string | undefined): string[] {
  if (!program || !existsSync(program)) return [];
  const file = realpathSync(program);
  const modules = /^.*?\/node_modules(?=\/)/.exec(file);
  if (modules) return [modules[0]];
  const prefix = dirname(dirname(file));
  if (basename(dirname(file)) !== "bin") return [];
  // A shared prefix such as ~/.local also holds the data of unrelated programs.
  return basename(prefix).startsWith(".") ? [dirname(file), join(prefix, "lib")] : [prefix];
}

/** Cargo cannot find the crates that it downloaded from a mirror without the mirror's name. */
function cargoSettings(cargoHome: string): string[] {
  return ["config.toml", "config"]
    .map((name) => join(cargoHome, name))
    .filter((file) => existsSync(file) && !CREDENTIAL.test(readFileSync(file, "utf8")));
}
