import { globMatcher } from "../../core/glob.js";
import type { SettingFault, Trigger } from "../../core/rulebook.js";
import type { Layer } from "../config/layers.js";
import type { WrittenRules } from "../rules/collect.js";
import { PROJECT_FOLDER } from "../settings/folder.js";

interface GlobUse {
  file: string;
  line: number;
  glob: string;
  folder: string;
}

/** Globs that fit no file. A shared pack is written for many repositories, so its own may idle. */
export function deadGlobs(found: WrittenRules, layers: Layer[], paths: string[]): SettingFault[] {
  const packs = layers.filter(({ folder }) => folder !== PROJECT_FOLDER);
  return [...globsOfRules(found), ...layers.flatMap(globsOfConfig)]
    .filter(({ file }) => !packs.some(({ folder }) => file.startsWith(`${folder}/`)))
    .filter(({ glob, folder }) => {
      const fits = globMatcher([glob.replace(/^!/, "")]);
      return !paths.some((path) => path.startsWith(folder) && fits(path.slice(folder.length)));
    })
    .map(({ file, line, glob }) => ({
      file,
      line,
      message: `dead glob "${glob}": it matches no file of the repository.`,
    }));
}

function globsOfRules({ sections, paths, prose, texts }: WrittenRules): GlobUse[] {
  const uses = (file: string, triggers: (Trigger | undefined)[], folder = ""): GlobUse[] =>
    triggers
      .flatMap((trigger) => trigger?.conditions ?? [])
      .flatMap((condition) => condition.paths ?? [])
      .map((glob) => ({ file, line: lineWith(glob, texts.get(file) ?? ""), glob, folder }));
  return [
    ...sections.flatMap(({ source, trigger }) => uses(source, [trigger])),
    ...paths.flatMap((path) => uses(path.source, [path.primary, path.secondary, path.exclude])),
    ...prose
      .filter(({ importedBy }) => importedBy === undefined)
      .flatMap(({ file, trigger, folder }) => uses(file, [trigger], folder)),
  ];
}

/** Stars and slashes at a glob's ends may have been added when it was tidied. */
function lineWith(glob: string, text: string): number {
  const lines = text.split("\n");
  const core = glob.replace(/^!?(?:\*\*\/)?|\/\*\*$/g, "");
  const numbers = [glob, core].map((part) => lines.findIndex((line) => line.includes(part)) + 1);
  return numbers.find((number) => number > 0) ?? 1;
}

function globsOfConfig({ config }: Layer): GlobUse[] {
  if (!config) return [];
  return (["ignore", "stackNotes"] as const).flatMap((key) =>
    (config.value[key] ?? []).flatMap(({ paths = [] }, entry) =>
      paths.map((glob, index) => {
        const line = config.lineOf(key, entry, "paths", index);
        return { file: config.file, line, glob, folder: "" };
      }),
    ),
  );
}
