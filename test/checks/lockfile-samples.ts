/** What a project asks for, and the version that each request was resolved to. */
export type Wanted = Record<string, [range: string, version: string]>;

const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;
const each = (wanted: Wanted, write: (name: string, range: string, version: string) => string) =>
  Object.entries(wanted)
    .map(([name, [range, version]]) => write(name, range, version))
    .join("");
const table = (
  wanted: Wanted,
  write: (name: string, range: string, version: string) => unknown[],
) =>
  Object.fromEntries(
    Object.entries(wanted).map(([name, [range, version]]) => write(name, range, version)),
  );

const packageJson = (wanted: Wanted) =>
  json({ name: "app", dependencies: table(wanted, (name, range) => [name, range]) });
const pyproject = (wanted: Wanted) =>
  `[project]\nname = "app"\nversion = "1.0.0"\ndependencies = [\n${each(wanted, (name, range) => `  "${name}${range}",\n`)}]\n`;
const tomlPackages = (wanted: Wanted, source = "") =>
  each(
    wanted,
    (name, _, version) => `[[package]]\nname = "${name}"\nversion = "${version}"\n${source}\n`,
  );

const npm = { manifest: "package.json", writeManifest: packageJson, range: (v: string) => `^${v}` };
const python = {
  manifest: "pyproject.toml",
  writeManifest: pyproject,
  range: (v: string) => `>=${v}`,
};

/** Each format of lockfile, as its tool writes it, with the manifest that goes with it. */
export const LOCK_SAMPLES = {
  npm1: {
    ...npm,
    lock: "package-lock.json",
    writeLock: (wanted: Wanted) =>
      json({
        lockfileVersion: 1,
        dependencies: table(wanted, (name, _, version) => [name, { version }]),
      }),
  },
  npm3: {
    ...npm,
    lock: "package-lock.json",
    writeLock: (wanted: Wanted) =>
      json({
        lockfileVersion: 3,
        packages: {
          "": JSON.parse(packageJson(wanted)),
          ...table(wanted, (name, _, version) => [`node_modules/${name}`, { version }]),
        },
      }),
  },
  pnpm5: {
    ...npm,
    lock: "pnpm-lock.yaml",
    writeLock: (wanted: Wanted) =>
      `lockfileVersion: 5.4\n\nspecifiers:\n${each(wanted, (name, range) => `  '${name}': ${range}\n`)}\n` +
      `dependencies:\n${each(wanted, (name, _, version) => `  '${name}': ${version}\n`)}\n` +
      `packages:\n${each(wanted, (name, _, version) => `\n  /${name}/${version}_peer@1.0.0:\n    dev: false\n`)}`,
  },
  pnpm9: {
    ...npm,
    lock: "pnpm-lock.yaml",
    writeLock: (wanted: Wanted) =>
      "lockfileVersion: '9.0'\n\nimporters:\n\n  .:\n    dependencies:\n" +
      each(
        wanted,
        (name, range, version) =>
          `      '${name}':\n        specifier: ${range}\n        version: ${version}\n`,
      ) +
      `\npackages:\n${each(wanted, (name, _, version) => `\n  '${name}@${version}':\n    resolution: {integrity: sha512-AA==}\n`)}`,
  },
  yarn1: {
    ...npm,
    lock: "yarn.lock",
    writeLock: (wanted: Wanted) =>
      `# yarn lockfile v1\n${each(wanted, (name, range, version) => `\n"${name}@>= 0.1", "${name}@${range}":\n  version "${version}"\n`)}`,
  },
  yarn4: {
    ...npm,
    lock: "yarn.lock",
    writeLock: (wanted: Wanted) =>
      '__metadata:\n  version: 8\n\n"app@workspace:.":\n  version: 0.0.0-use.local\n  resolution: "app@workspace:."\n  dependencies:\n' +
      each(wanted, (name, range) => `    "${name}": "npm:${range}"\n`) +
      each(
        wanted,
        (name, range, version) =>
          `\n"${name}@npm:${range}":\n  version: ${version}\n  resolution: "${name}@npm:${version}"\n`,
      ),
  },
  bun: {
    ...npm,
    lock: "bun.lock",
    writeLock: (wanted: Wanted) =>
      json({
        lockfileVersion: 1,
        workspaces: { "": JSON.parse(packageJson(wanted)) },
        packages: table(wanted, (name, _, version) => [name, [`${name}@${version}`, "", {}, "AA"]]),
      }).replace(/(["\]])\n/g, "$1,\n"),
  },
  cargo: {
    manifest: "Cargo.toml",
    lock: "Cargo.lock",
    range: (version: string) => version,
    writeManifest: (wanted: Wanted) =>
      `[package]\nname = "app"\nversion = "1.0.0"\n\n[dependencies]\n${each(wanted, (name, range) => `${name} = "${range}"\n`)}`,
    writeLock: (wanted: Wanted) =>
      `version = 4\n\n[[package]]\nname = "app"\nversion = "1.0.0"\ndependencies = [${each(wanted, (name) => `"${name}",`)}]\n\n` +
      tomlPackages(wanted, 'source = "registry+https://github.com/rust-lang/crates.io-index"\n'),
  },
  go: {
    manifest: "go.mod",
    lock: "go.sum",
    range: (version: string) => `v${version}`,
    writeManifest: (wanted: Wanted) =>
      `module app\n\nrequire (\n${each(wanted, (name, range) => `\t${name} ${range}\n`)})\n`,
    writeLock: (wanted: Wanted) =>
      each(wanted, (name, _, version) => `${name} v${version}/go.mod h1:AA=\n`),
  },
  uv: {
    ...python,
    lock: "uv.lock",
    writeLock: (wanted: Wanted) =>
      `version = 1\n\n[[package]]\nname = "app"\nversion = "1.0.0"\nsource = { editable = "." }\ndependencies = [${each(wanted, (name) => `{ name = "${name}" },`)}]\n\n` +
      tomlPackages(wanted, 'source = { registry = "https://pypi.org/simple" }\n'),
  },
  poetry: {
    manifest: "pyproject.toml",
    lock: "poetry.lock",
    range: (version: string) => `^${version}`,
    writeManifest: (wanted: Wanted) =>
      `[tool.poetry.dependencies]\npython = "^3.11"\n${each(wanted, (name, range) => `${name} = "${range}"\n`)}`,
    writeLock: (wanted: Wanted) => tomlPackages(wanted),
  },
  pdm: { ...python, lock: "pdm.lock", writeLock: (wanted: Wanted) => tomlPackages(wanted) },
  pipenv: {
    ...python,
    manifest: "Pipfile",
    lock: "Pipfile.lock",
    writeManifest: (wanted: Wanted) =>
      `[packages]\n${each(wanted, (name, range) => `${name} = "${range}"\n`)}`,
    writeLock: (wanted: Wanted) =>
      json({ default: table(wanted, (name, _, version) => [name, { version: `==${version}` }]) }),
  },
};

export type LockSample = (typeof LOCK_SAMPLES)[keyof typeof LOCK_SAMPLES];

/** Asks for each version, and resolves to it. */
export function wanting(sample: LockSample, versions: Record<string, string>): Wanted {
  return Object.fromEntries(
    Object.entries(versions).map(([name, version]) => [name, [sample.range(version), version]]),
  );
}
