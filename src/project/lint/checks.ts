import { globMatcher } from "../../core/glob.js";
import type { PatternCheck } from "../../core/project-check.js";
import type { SettingFault } from "../../core/rulebook.js";
import type { FileSource } from "../../core/trees.js";
import { collectChecks } from "../checks/check-files.js";
import { loadProjectConfig } from "../config/project-config.js";
import { SettingError } from "../settings/error.js";
import { PROJECT_FOLDER } from "../settings/folder.js";

/** `tryOut` runs a check on its examples. */
export async function lintCheckFiles(
  source: FileSource,
  tryOut: (check: PatternCheck) => Promise<SettingFault[]>,
): Promise<SettingFault[]> {
  const { checks, errors } = await collectChecks(source, await foldersOf(source));
  const paths = await source.list();
  const idle = checks
    // A shared pack is written for many repositories, so its checks may idle.
    .filter((check) => check.source.startsWith(`${PROJECT_FOLDER}/`))
    .filter((check) => !paths.some(globMatcher(check.paths)));
  return [
    ...errors.map(({ fault }) => fault),
    ...(await Promise.all(checks.map(tryOut))).flat(),
    ...idle.map(({ id, source: file }) => ({
      file,
      line: 1,
      message: `dead glob: "files" and "ignores" leave check ${id} no file to read.`,
    })),
  ];
}

/** A broken config is another linter's to report. */
async function foldersOf(source: FileSource): Promise<string[]> {
  try {
    return (await loadProjectConfig(source)).folders;
  } catch (error) {
    if (error instanceof SettingError) return [PROJECT_FOLDER];
    throw error;
  }
}
