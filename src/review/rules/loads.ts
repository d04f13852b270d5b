import type { CriticalPath, Rulebook, Section, WrittenRule } from "../../core/rulebook.js";
import { type Cause, type Circumstances, pathCause, proseCause, sectionCause } from "./causes.js";

/** Some rules, and why they are loaded. */
export interface Load {
  rules: WrittenRule[];
  because: string;
  hardBlockers?: boolean;
  /** The changed files that they govern. Absent for all. */
  files?: string[];
}

interface LoadedPath {
  path: CriticalPath;
  cause: Cause;
}

/** The hard blockers, the paths that the change calls for, the sections in their gap, the prose. */
export function loadsOf(rulebook: Rulebook, circumstances: Circumstances): Load[] {
  const hard = rulebook.sections.filter(({ hardBlockers }) => hardBlockers);
  const others = rulebook.sections.filter(({ hardBlockers }) => !hardBlockers);
  const paths = loadPaths(rulebook.paths, others, circumstances);
  return [
    ...hard.map(({ rules }) => ({
      rules,
      because: "Hard blockers are walked on every run",
      hardBlockers: true,
    })),
    ...paths.map(({ path, cause }) => ({
      rules: path.rules,
      because: `Path ${path.id}, because ${cause.because}`,
    })),
    ...loadGap(others, paths, circumstances),
    ...loadProse(rulebook, circumstances),
  ];
}

function loadPaths(
  paths: CriticalPath[],
  sections: Section[],
  circumstances: Circumstances,
): LoadedPath[] {
  const loaded = paths.flatMap((path) => {
    const cause = pathCause(path, "primary", circumstances);
    return cause ? [{ path, cause }] : [];
  });
  for (const path of paths) {
    if (loaded.some((entry) => entry.path === path)) continue;
    const cause = pathCause(path, "secondary", circumstances);
    if (!cause || (!cause.precaution && isNeedMet(path, loaded, sections))) continue;
    loaded.push({ path, cause: { ...cause, because: `${cause.because} (a secondary trigger)` } });
  }
  return loaded;
}

/** A path is needed for the sections that it covers or, where it covers none, for its rules. */
function isNeedMet(path: CriticalPath, loaded: LoadedPath[], sections: Section[]): boolean {
  const needed = sections.filter(({ id }) => path.covers.includes(id));
  if (needed.length > 0) return needed.every((section) => isCovered(section, loaded));
  const present = new Set(loaded.flatMap((entry) => entry.path.rules.map(({ id }) => id)));
  return path.rules.every(({ id }) => present.has(id));
}

/** A path that was loaded only as a precaution takes the place of nothing. */
function isCovered(section: Section, loaded: LoadedPath[]): boolean {
  return loaded.some(({ path, cause }) => !cause.precaution && path.covers.includes(section.id));
}

function loadGap(sections: Section[], paths: LoadedPath[], circumstances: Circumstances): Load[] {
  const names = paths.map(({ path }) => path.id).join(", ");
  return sections.flatMap((section) => {
    const cause = sectionCause(section, circumstances);
    if (!cause || (!cause.precaution && isCovered(section, paths))) return [];
    const gap = names && !cause.precaution ? `; not covered by ${names}` : "";
    const because = `${section.name}, because ${cause.because}${gap}`;
    return [{ rules: section.rules, because, files: cause.files }];
  });
}

function loadProse({ prose }: Rulebook, circumstances: Circumstances): Load[] {
  return prose.flatMap((entry) => {
    const cause = proseCause(entry, circumstances);
    if (!cause) return [];
    const { file, rule, importedBy, folder } = entry;
    const origin = importedBy ? `Imported by ${importedBy}` : file;
    const precedence = folder ? `; in ${folder} it wins over the files above it` : "";
    const because = `${origin}, because ${cause.because}${precedence}`;
    return [{ rules: [rule], because, files: cause.files }];
  });
}
