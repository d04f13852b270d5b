// Locates the files that ship with the package. `--version` loads it, so it imports little.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** The absolute path of a file that ships with the package, such as `prompts`. */
export function packagePath(relative: string): string {
  return fileURLToPath(new URL(`../../${relative}`, import.meta.url));
}

export function packageVersion(): string {
  const manifest = readFileSync(packagePath("package.json"), "utf8");
  return (JSON.parse(manifest) as { version: string }).version;
}
