import { existsSync, statSync } from "node:fs";
import { posix, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { groupBy } from "../../../core/lists.js";
import type { Locate } from "./formats/format.js";

/** Reads the places that a command reports from `folder`, which holds `files`. */
export function locatorIn(folder: string, files: readonly string[]): Locate {
  const byName = groupBy(files, (path) => posix.basename(path));

  function fileOf(written: string): string | undefined {
    const absolute = resolve(folder, written);
    const path = relative(folder, absolute).replaceAll(sep, "/");
    const namesakes = byName.get(posix.basename(path)) ?? [];
    if (namesakes.includes(path)) return path;
    // A command that starts with `cd web` writes its paths from there.
    const below = namesakes.filter((each) => each.endsWith(`/${path}`));
    if (below.length === 1) return below[0];
    // An installed or generated file is in no tree, so no change answers for it.
    return existsSync(absolute) && statSync(absolute).isFile() ? path : undefined;
  }

  return (written, line, endLine) => {
    const file = written && (fileOf(written) ?? fileOf(decoded(written)));
    if (!file) return undefined;
    if (!line || line < 1) return { file, line: 1, endLine: Infinity };
    return { file, line, endLine: Math.max(line, endLine ?? line) };
  };
}

function decoded(uri: string): string {
  try {
    return uri.startsWith("file:") ? fileURLToPath(uri) : decodeURIComponent(uri);
  } catch {
    return uri;
  }
}
