// Picks the run that `inquest fix` works on, and turns the ids of published findings into its own.
import { unreviewedPaths } from "../../fix/readiness.js";
import { fixSessionFile } from "../../fix/session-files.js";
import { currentFixState } from "../../fix/session.js";
import { isHandle } from "../../pull-requests/comment-commands.js";
import type { Request } from "../../run/request.js";
import { type ActiveRun, loadSnapshot, openBranchRun, openRun, runsOf } from "../../store/runs.js";
import { UsageError } from "../../support/errors.js";
import { listSome } from "../../support/text.js";
import { publishedFile } from "../review/published-file.js";
import { isAtHead, takePublished } from "../review/published-run.js";

const MAX_RUNS_SEARCHED = 20;

export interface FixTarget {
  /** The run's id. The default is this branch's latest run. */
  run?: string;
  /** Takes the review that is published on this pull request, given as a number or a URL. */
  pr?: string;
  /** Ids such as `F1`, or ids from the pull request. The default is every open finding. */
  ids?: string[];
}

export async function runToFix(
  request: Request,
  { run: id, pr, ids = [] }: FixTarget,
): Promise<{ run: ActiveRun; ids: string[] }> {
  if (id !== undefined && pr !== undefined) {
    throw new UsageError("--run and --pr each name a review.", "Give one of them.");
  }
  const handles = ids.map((each) => each.toLowerCase()).filter(isHandle);
  const isPublished = id === undefined && (pr !== undefined || handles.length > 0);
  const run = isPublished
    ? await publishedRun(request, handles, pr)
    : await loadSnapshot(await openBranchRun(request, id));
  return { run, ids: handles.length > 0 ? await ownIds(run, ids) : ids };
}

/**
 * A stored copy on which fixing has begun is kept, so that one finding can be fixed after another
 * with no push between them. Otherwise the review is read afresh, with its latest dismissals.
 */
async function publishedRun(
  request: Request,
  wanted: string[],
  pr: string | undefined,
): Promise<ActiveRun> {
  let searched = 0;
  for await (const stored of runsOf(request)) {
    if (++searched > MAX_RUNS_SEARCHED) break;
    const published = await publishedFile.read(stored);
    if (!published || !wanted.every((handle) => handle in published.handles)) continue;
    const names = [published.url, String(stored.manifest.pullRequest?.number)];
    if (pr !== undefined && !names.includes(pr.replace(/^[#!]/, ""))) continue;
    const run = await loadSnapshot(await openRun(request, stored.id));
    const state = await currentFixState(run);
    if (!state || (await unreviewedPaths(run, state)).paths.length > 0) continue;
    const isInUse = (await fixSessionFile.read(run)) && (await isAtHead(run));
    return isInUse ? run : takePublished(request, published.url);
  }
  return takePublished(request, pr);
}

async function ownIds(run: ActiveRun, ids: string[]): Promise<string[]> {
  const published = await publishedFile.read(run);
  if (!published) return ids;
  const findings = (await currentFixState(run))?.report.findings ?? [];
  return ids.map((id) => {
    if (!isHandle(id.toLowerCase())) return id;
    const wanted = published.handles[id.toLowerCase()];
    const finding = findings.find(
      ({ fingerprint, slug }) => fingerprint === wanted?.fingerprint && slug === wanted.slug,
    );
    if (finding) return finding.id;
    throw new UsageError(
      `${published.url} has no open finding ${id}. It may be fixed or dismissed.`,
      `It has ${listSome(Object.keys(published.handles)) || "none"}.`,
    );
  });
}
