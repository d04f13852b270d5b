// Finds the files that import a changed file.
import type { ChangedSource } from "../../core/change.js";
import { unique } from "../../support/lists.js";
import { stemOf } from "../../support/text.js";
import { moduleSystemOf } from "../languages/index.js";
import type { ReferenceContext } from "./context.js";

/**
 * Returns a word that an import of this file would contain. The default is the file's base name.
 */
export function importWordOf(path: string): string {
  return moduleSystemOf(path)?.importWord(path) ?? stemOf(path);
}

export function isGone({ status }: ChangedSource): boolean {
  return status === "deleted" || status === "renamed";
}

/**
 * Lists the files that import a changed file, or still import its old path. It reads only the lines
 * that the search found, so it parses nothing.
 */
export async function importersOf(
  source: ChangedSource,
  context: ReferenceContext,
): Promise<string[]> {
  const path = source.oldPath ?? source.path;
  const word = importWordOf(path);
  const resolver = context.resolvers[isGone(source) ? "old" : "new"];
  const found = context.mentions.of(word).flatMap((hit) => {
    const specifiers = moduleSystemOf(hit.path)?.specifiersOn(hit.text, word) ?? [];
    return specifiers.map(async (specifier) => {
      const module = await resolver.module(specifier, hit.path);
      const files = module.state === "module" ? await module.files(word) : [];
      return files.includes(path) && hit.path !== source.path ? [hit.path] : [];
    });
  });
  return unique((await Promise.all(found)).flat());
}

/** Maps each changed file to the changed files that import it, all of which are already parsed. */
export async function importersWithin(context: ReferenceContext): Promise<Map<string, string[]>> {
  const importers = new Map(
    [...context.changes.keys()].map((path): [string, string[]] => [path, []]),
  );
  for (const [path, { after }] of context.changes) {
    const imports = moduleSystemOf(path)?.importsWholePackages ? [] : (after?.links?.imports ?? []);
    const targets = imports.map(async ({ specifier, names: [name = ""] }) => {
      const module = await context.resolvers.new.module(specifier, path);
      return module.state === "module" ? (module.submodule?.(name) ?? module).files(name) : [];
    });
    for (const target of unique((await Promise.all(targets)).flat())) {
      importers.get(target)?.push(path);
    }
  }
  return importers;
}
