import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../../system/package.js";

export function readPrompts(): Record<string, string> {
  const root = packagePath("prompts");
  const files = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".md"),
  );
  const entries = files.sort().map((file): [string, string] => {
    const name = file.slice(0, -".md".length).replaceAll("\\", "/");
    return [name, readFileSync(join(root, file), "utf8").trim()];
  });
  return Object.fromEntries(entries);
}
