// Loads the project's config and rules for a review.
import { loadProjectConfig } from "../../config/project.js";
import type { Change, FileSource } from "../../core/change.js";
import type { ProjectConfig, UserConfig } from "../../core/config.js";
import type { Rulebook } from "../../core/rules.js";
import type { StatusEntry } from "../../git/status.js";
import { trustedFiles } from "../../git/trusted-settings.js";
import { loadRulebook } from "../../rules/rulebook.js";
import type { Run } from "../../store/runs.js";
import { listSome } from "../../support/text.js";
import { isSettingPath } from "../../rules/sources.js";

/** The project's settings, read from a trusted revision so that a change cannot exempt itself. */
export interface Project {
  files: FileSource;
  config: ProjectConfig;
  /** `.inquest` and the packs that it extends. */
  folders: string[];
  rulebook: Rulebook;
  /** The setting files that the change edits. Those edits are reviewed but not applied. */
  unapplied: string[];
  notes: string[];
}

export async function loadProject(
  run: Run,
  change: Change,
  user: UserConfig,
  status?: Promise<StatusEntry[]>,
): Promise<Project> {
  const { trustConfig = false } = run.manifest.options;
  const { files, unapplied } = await trustedFiles(run.objects, change, trustConfig, status);
  const paths = change.files.map(({ path }) => path);
  const [{ config, folders }, rulebook] = await Promise.all([
    loadProjectConfig(files),
    loadRulebook(files, paths, user),
  ]);
  const isSetting = (path: string): boolean =>
    isSettingPath(path) || folders.some((folder) => path.startsWith(`${folder}/`));
  const edited = unapplied.filter(isSetting);
  const note = `The change's edits to ${listSome(edited)} were reviewed as files and not applied; --trust-config applies them.`;
  return {
    files,
    config,
    folders,
    rulebook,
    unapplied: edited,
    notes: edited.length > 0 ? [note] : [],
  };
}
