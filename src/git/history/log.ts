import type { Edit } from "../../core/change.js";
import { chunk, groupBy, unique } from "../../core/lists.js";
import type { PastCommit } from "../../core/trees.js";
import { type BlobPair, editsBetween } from "../edits.js";
import { type Objects, writeObject } from "../objects.js";
import { gitFailure, tryGit } from "../run.js";

/** How many commits are searched, and how many of the revisions in them are opened. */
const WINDOW = 1_000;
const MOST_REVISIONS = 150;
const MOST_OUTPUT_BYTES = 16 * 1024 * 1024;

const FORMAT = "--format=%x00%H%x00%P%x00%ct%x00%s%x00%b%x00";
/** Those of the format, and what git prints between two records. */
const FIELDS = 6;
export const DIFF_COMMITS = ["diff-tree", "--stdin", "-z", "-r", "--root", "--no-renames"];
/** `:mode mode id id status`. The mode of a regular file starts with 1 and 0. */
const RAW_ENTRY = /^:(\d\d)\d+ (\d\d)\d+ (\w+) (\w+)/;
const FILE_MODE = "10";

/** What one commit did to one file. */
export interface Revision {
  path: string;
  commit: PastCommit;
  edits: Edit[];
  /** All the commit's files, unless git's output was cut short. */
  files?: readonly { path: string }[];
}

interface LoggedCommit extends PastCommit {
  parent?: string;
}

/** A side that is no regular file has no blob. */
interface Touch extends Partial<BlobPair> {
  commit: string;
  path: string;
}

/**
 * The recent revisions of some files, newest first, from four processes. Only first parents are
 * followed: each revision then starts from the one before, and a merge stands for its branch.
 */
export async function readRevisions(
  objects: Objects,
  base: string,
  paths: string[],
): Promise<Revision[]> {
  const log = await listCommits(objects, base);
  const found = parseRaw(
    await outputOf(objects, [...DIFF_COMMITS, "--", ...paths], withParents(log)),
  );
  const touches = found.filter(({ path }) => paths.includes(path)).slice(0, MOST_REVISIONS);
  if (touches.length === 0) return [];

  const byId = new Map(log.map((commit) => [commit.id, commit]));
  const commits = unique(touches.flatMap(({ commit }) => byId.get(commit) ?? []));
  const empty = writeObject(objects, "blob", new Uint8Array());
  const pairs = touches.map((touch) => ({ old: touch.old ?? empty, new: touch.new ?? empty }));
  const [edits, everything] = await Promise.all([
    editsBetween(objects, pairs, 0),
    outputOf(objects, DIFF_COMMITS, withParents(commits)),
  ]);
  const filesOf = groupBy(parseRaw(everything), ({ commit }) => commit);
  return touches.flatMap(({ path, commit: id }, index) => {
    const commit = byId.get(id);
    return commit ? [{ path, commit, edits: edits[index] ?? [], files: filesOf.get(id) }] : [];
  });
}

/** Output that passes the limit is cut short, which loses only the oldest commits. */
async function outputOf(objects: Objects, args: string[], input?: string): Promise<string> {
  const result = await tryGit(objects, args, { input, maxBytes: MOST_OUTPUT_BYTES });
  if (result.code !== 0 && !result.stopped) throw gitFailure(args, result);
  return result.stdout.subarray(0, MOST_OUTPUT_BYTES).toString();
}

async function listCommits(objects: Objects, base: string): Promise<LoggedCommit[]> {
  const output = await outputOf(objects, [
    "rev-list",
    "--first-parent",
    `-n${WINDOW}`,
    FORMAT,
    base,
    "--",
  ]);
  const records = chunk(output.split("\0"), FIELDS).filter(({ length }) => length === FIELDS);
  return records.map(([, id = "", parents = "", seconds, subject = "", body = ""]) => ({
    id,
    parent: parents.split(" ")[0],
    date: new Date(Number(seconds) * 1000).toISOString(),
    // A forge puts the title of a pull request in the body of its merge.
    subject: (/^Merge (pull request|branch) /.test(subject) && body.split("\n")[0]) || subject,
  }));
}

/** Naming the parent makes `diff-tree` compare a merge with that one alone. */
function withParents(commits: LoggedCommit[]): string {
  return commits.map(({ id, parent }) => (parent ? `${id} ${parent}\n` : `${id}\n`)).join("");
}

/** Reads a commit's id, then an entry and a path for each of its files. */
export function parseRaw(output: string): Touch[] {
  const touches: Touch[] = [];
  let commit = "";
  let entry: RegExpExecArray | null = null;
  for (const field of output.split("\0").slice(0, -1)) {
    if (entry) {
      const [, oldMode, newMode, oldId, newId] = entry;
      touches.push({
        commit,
        path: field,
        old: oldMode === FILE_MODE ? oldId : undefined,
        new: newMode === FILE_MODE ? newId : undefined,
      });
      entry = null;
    } else {
      entry = RAW_ENTRY.exec(field);
      if (!entry) commit = field;
    }
  }
  return touches;
}
