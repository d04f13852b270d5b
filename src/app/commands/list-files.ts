// `inquest files`: lists the files that a review would read, and why it leaves out the others.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Change, ChangedFile, FileSet } from "../../core/change.js";
import type { Invocation, ReviewOptions } from "../../core/options.js";
import { type Objects, openObjects } from "../../git/objects.js";
import { unquotePath } from "../../git/parse.js";
import { freezeScope } from "../../git/scopes/scope.js";
import { globFromRoot, selector } from "../../git/selection.js";
import { trustedFiles } from "../../git/trusted-settings.js";
import { openPullRequest } from "../../pull-requests/open.js";
import { decideFileSet } from "../../run/snapshot/file-set.js";
import { isSecretFile } from "../../secrets/secret-files.js";
import { blockedBase } from "../../store/blocked-base.js";
import { openRepoContext, type RepoContext } from "../../store/runs.js";
import { warnOfCrash } from "../../store/worktree/journal.js";
import { unique } from "../../support/lists.js";

interface ListOptions extends Invocation, Pick<ReviewOptions, "scope" | "paths" | "trustConfig"> {
  /** Paths to classify instead of a scope's files, as git prints them. They need not exist. */
  given?: string[];
}

/** Returns the file set that a review would have, without storing a run. */
export async function listFiles(options: ListOptions): Promise<FileSet> {
  const repo = await openRepoContext(options);
  await warnOfCrash(repo);
  const directory = await mkdtemp(join(tmpdir(), "inquest-files-"));
  try {
    const objects = await openObjects(repo.repository, directory);
    const change = await changeOf(repo, objects, options);
    const { files } = await trustedFiles(objects, change, options.trustConfig ?? false);
    return await decideFileSet(objects, change, change.files, files);
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}

async function changeOf(
  repo: RepoContext,
  objects: Objects,
  options: ListOptions,
): Promise<Change> {
  const { scope = { kind: "auto" }, paths = [], given } = options;
  if (given) return pretendChanged(objects, given, paths);
  const pullRequest = await openPullRequest(objects, options);
  if (pullRequest) return pullRequest.change;
  if (scope.kind === "pr") throw new Error("A pull request's scope gave no pull request");
  return freezeScope(objects, scope, paths, { blockedBase: (branch) => blockedBase(repo, branch) });
}

/** Builds an empty change on HEAD that lists the given paths as modified. */
async function pretendChanged(objects: Objects, given: string[], globs: string[]): Promise<Change> {
  const fromRoot = (name: string): string => globFromRoot(objects.repository, name);
  const paths = unique(given.map(unquotePath).map(fromRoot));
  const change = await freezeScope(objects, { kind: "patch", patch: "" }, []);
  return { ...change, files: paths.filter(selector(globs.map(fromRoot), paths)).map(unedited) };
}

function unedited(path: string): ChangedFile {
  const kind = isSecretFile(path) ? "secret" : "text";
  return { path, status: "modified", kind, added: 0, removed: 0, edits: [] };
}
