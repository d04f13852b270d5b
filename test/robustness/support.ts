import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { TestRepository } from "../support/repository.js";

/** A digest of each file of the user's: the working tree, the index, the refs and the objects. */
export function usersFiles({ cwd }: TestRepository) {
  const paths = readdirSync(cwd, { recursive: true, encoding: "utf8" }).filter(
    (path) => !path.startsWith(join(".git", "inquest")) && statSync(join(cwd, path)).isFile(),
  );
  const digest = (path: string) =>
    createHash("sha256")
      .update(readFileSync(join(cwd, path)))
      .digest("hex");
  return Object.fromEntries(paths.map((path) => [path, digest(path)]));
}

/** The JSON files of a store that do not parse. */
export function tornFiles(store: string) {
  const paths = readdirSync(store, { recursive: true, encoding: "utf8" });
  return paths.filter((path) => path.endsWith(".json") && !isJson(join(store, path)));
}

function isJson(path: string) {
  try {
    JSON.parse(readFileSync(path, "utf8"));
    return true;
  } catch {
    return false;
  }
}
