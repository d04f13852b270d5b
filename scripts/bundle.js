// Bundles the command, since Node takes longer to load its hundreds of modules than to review a
// small change. The library in dist/ stays as the compiler wrote it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";

const root = fileURLToPath(new URL("..", import.meta.url));

/**
 * Each chunk holds these modules and all that they import, except what an earlier chunk holds.
 * Whatever else is imported lazily gets a chunk of its own.
 */
const CHUNKS = {
  version: /src.support.package\.ts$/,
  program: /src.cli.main\.ts$/,
  store: /src.store.(runs|run-files|answers)\.ts$/,
  host: /src.app.host.(host|tasks)\.ts$/,
  review: /src.app.review.review\.ts$/,
  models: /src.models.(models|identity)\.ts$/,
  reports: /src.app.commands.(show|present)\.ts$/,
};

const { output } = await build({
  cwd: root,
  input: "src/cli/bin.ts",
  platform: "node",
  // These find native programs beside their own files.
  external: [/^@ast-grep\//, /^@anthropic-ai\/sandbox-runtime/],
  // The `main` of jsonc-parser loads its parts in a way that a bundler cannot follow.
  resolve: { mainFields: ["module", "main"] },
  logLevel: "warn",
  checks: { ineffectiveDynamicImport: false },
  output: {
    dir: "dist",
    entryFileNames: "cli/bin.js",
    // `packagePath` expects to be two folders below the package's root.
    chunkFileNames: "bundle/[name]-[hash].js",
    comments: false,
    // Node compiles short ASCII text fastest. Functions keep their names, so that a stack trace
    // can be read.
    charset: "ascii",
    minify: { compress: true, mangle: { toplevel: false } },
    codeSplitting: {
      groups: Object.entries(CHUNKS).map(([name, test]) => ({ name, test })),
    },
  },
});

writeFileSync(join(root, "dist/bundle/LICENSES.txt"), bundledPackages().map(licenseOf).join("\n"));

function bundledPackages() {
  const folders = output
    .flatMap(({ moduleIds = [] }) => moduleIds)
    .flatMap((id) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0] ?? []);
  return [...new Set(folders)].sort((a, b) => a.localeCompare(b, "en"));
}

/** The libraries' licences ask that their text goes with each copy. */
function licenseOf(folder) {
  const read = (file) => readFileSync(join(folder, file), "utf8");
  const { name, version, license } = JSON.parse(read("package.json"));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`# ${name} ${version} (${license})\n`, ...texts.map(read)].join("\n");
}
