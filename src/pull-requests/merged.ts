// Reads what was found and decided on merged pull requests, which are a team's memory on the forge.
import type { Change } from "../core/change.js";
import { type Dismissal, LOG_FORMAT, type LogEntry } from "../core/memory.js";
import type { Posted } from "../core/pull-request.js";
import { commitsThatTouched } from "../git/mainline.js";
import type { Objects } from "../git/objects.js";
import { messageOf } from "../support/errors.js";
import { chunk, unique } from "../support/lists.js";
import { truncate } from "../support/text.js";
import type { Address, ForgeRepository, MergedPullRequest } from "./forges/forge.js";
import type { ForgeConnection } from "./forges/locate.js";
import {
  type Access,
  accessOf,
  decisionOn,
  dismissalsOf,
  publishedFinding,
  type PublishedState,
  readPublishedState,
  slugsBeside,
} from "./state.js";

/** Reading one pull request costs a few requests, so a review reads only the likeliest ones. */
const MAX_LISTED = 300;
const MAX_LATEST = 10;
const MAX_ON_SAME_FILES = 20;
const MAX_READ_AT_ONCE = 4;
const MAX_FIELD_CHARS = 500;

interface MergedState extends MergedPullRequest {
  published: PublishedState;
}

/**
 * The dismissals on the pull requests that were merged last, and on those that last touched the
 * change's files. A failure only costs those dismissals, which leads to more findings, not fewer.
 */
export async function mergedDismissals(
  objects: Objects,
  connection: ForgeConnection,
  address: Address,
  { files, baseCommit }: Change,
): Promise<{ dismissals: Dismissal[]; notes: string[] }> {
  // Without a token, a forge allows too few requests.
  if (!connection.hasToken) return { dismissals: [], notes: [] };
  try {
    const all = await listMerged(connection, address, MAX_LISTED);
    const merged = all.filter(({ number }) => number !== address.number);
    const paths = files.map(({ path, oldPath = path }) => oldPath);
    const needsHistory = merged.length > MAX_LATEST && baseCommit !== undefined;
    const touching = needsHistory ? await commitsThatTouched(objects, baseCommit, paths) : [];
    const onSameFiles = merged.filter(({ commit }) => touching.includes(commit));
    const chosen = unique([
      ...merged.slice(0, MAX_LATEST),
      ...onSameFiles.slice(0, MAX_ON_SAME_FILES),
    ]);
    const states = await readStates(connection, address, chosen.reverse());
    const dismissals = states.flatMap(({ number, published }) =>
      dismissalsOf(published, ({ reason, by }) => attributed(reason, by, number)),
    );
    return { dismissals, notes: [] };
  } catch (error) {
    objects.repository.signal?.throwIfAborted();
    const note = `Dismissals on merged pull requests could not be read, so none applies: ${messageOf(error)}`;
    return { dismissals: [], notes: [note] };
  }
}

/** The findings and decisions of merged pull requests, as entries that are the same each time. */
export async function mergedLogEntries(
  connection: ForgeConnection,
  repository: ForgeRepository,
  limit: number,
): Promise<{ pullRequests: number; entries: LogEntry[] }> {
  const states = await readStates(
    connection,
    repository,
    await listMerged(connection, repository, limit),
  );
  const entries = states.flatMap((state) =>
    state.published.posted.flatMap((posted) => logEntriesOf(posted, state)),
  );
  return { pullRequests: states.length, entries };
}

/** The latest merge comes first. */
async function listMerged(
  { definition, client }: ForgeConnection,
  { repository }: ForgeRepository,
  limit: number,
): Promise<MergedPullRequest[]> {
  const merged = await definition.listMerged(client, repository, limit);
  return merged.sort((a, b) => Date.parse(b.mergedAt) - Date.parse(a.mergedAt));
}

async function readStates(
  connection: ForgeConnection,
  repository: ForgeRepository,
  merged: MergedPullRequest[],
): Promise<MergedState[]> {
  let access: Access | undefined;
  const read = async (pull: MergedPullRequest): Promise<MergedState> => {
    const forge = connection.open({ ...repository, number: pull.number });
    access ??= accessOf(forge);
    return { ...pull, published: await readPublishedState(forge, access) };
  };
  const states: MergedState[] = [];
  for (const batch of chunk(merged, MAX_READ_AT_ONCE)) {
    states.push(...(await Promise.all(batch.map(read))));
  }
  return states;
}

function attributed(reason: string, by: string, number: number): string {
  return `${truncate(reason, MAX_FIELD_CHARS)} (${by}, pull request ${number})`;
}

function logEntriesOf(posted: Posted, { number, mergedAt, published }: MergedState): LogEntry[] {
  const { file, fingerprint, codeHash, slug, category, summary, check, alsoIn, fixedAt } = posted;
  const finding = publishedFinding(published, posted.handle);
  const besides = slugsBeside(posted, published);
  const short = (text?: string): string | undefined =>
    text && truncate(text.trim(), MAX_FIELD_CHARS);
  const found: LogEntry = {
    format: LOG_FORMAT,
    event: "found",
    date: new Date(mergedAt).toISOString(),
    file,
    line: posted.line ?? finding?.line ?? 1,
    fingerprint,
    codeHash,
    slug,
    category,
    summary,
    quote: short(finding?.quote),
    fix: short(finding?.fix),
    suggestion: short(finding?.suggestion),
    check,
    rule: finding?.rule?.id,
    besides: besides.length > 0 ? besides : undefined,
    alsoIn,
    run: `pull-request-${number}`,
    head: "",
  };
  const decision = decisionOn(posted, published);
  const entries = (posted.confirmed ?? finding?.verdict === "confirmed") ? [found] : [];
  if (fixedAt) return [...entries, { ...found, event: "fixed", commit: fixedAt }];
  if (!decision) return entries;
  return [
    ...entries,
    { ...found, event: "dismiss", reason: attributed(decision.reason, decision.by, number) },
  ];
}
