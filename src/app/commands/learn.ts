// `learn` is the one command that writes into a repository's `.inquest` folder.
import { lstatSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { PROJECT_FOLDER } from "../../config/fields.js";
import { loadProjectConfig } from "../../config/project.js";
import type { FileSource } from "../../core/change.js";
import { isInjectionCheck } from "../../core/check.js";
import type { Lessons, LogEntry, NewFile, Proposal } from "../../core/memory.js";
import type { Invocation } from "../../core/options.js";
import type { Rulebook, SettingProblem } from "../../core/rules.js";
import { nearDuplicates } from "../../core/slugs.js";
import type { Repository } from "../../git/repository.js";
import { freezeScope } from "../../git/scopes/scope.js";
import { trustedFiles } from "../../git/trusted.js";
import { type FindingHistory, historiesOf } from "../../memory/history.js";
import {
  deservesRule,
  type Knowledge,
  type RecurringFinding,
  uncoveredPatterns,
} from "../../memory/learn/patterns.js";
import { ignoreProposals, ruleProposal, withListItems } from "../../memory/learn/proposals.js";
import { proposeCheck } from "../../memory/learn/propose-check.js";
import { entriesOf, logErrors, parseLog, serializeLogEntry, SHARED_LOG } from "../../memory/log.js";
import { readOwnLog, readSharedLog } from "../../memory/log-files.js";
import { loadRulebook } from "../../rules/rulebook.js";
import { openRequest } from "../../run/request.js";
import { openRepoContext } from "../../store/runs.js";
import { decode } from "../../support/encoding.js";
import { codeOf, UsageError } from "../../support/errors.js";
import { writeWhole } from "../../support/files.js";
import { LIMITS } from "../../core/limits.js";
import { compareText, groupBy, sumOf, unique } from "../../support/lists.js";
import { count } from "../../support/text.js";
import { withScratchRun } from "../review/start.js";

const CONFIG = /^\.inquest\/config\.ya?ml$/i;
/** More than a person reads at one sitting. Each rule also costs a search of the repository. */
const MAX_RULES = 20;
const MAX_SLUGS_COMPARED = 500;

/** What the logs suggest. `write` applies all of it, or the proposals for the given slugs. */
export async function learn(
  where: Partial<Invocation>,
  write: boolean | string[] = false,
): Promise<Lessons> {
  const request = await openRequest(where);
  return withScratchRun(request, async (run) => {
    const change = await freezeScope(run.objects, { kind: "uncommitted" }, []);
    const { files } = await trustedFiles(run.objects, change, true);
    const { entries: shared, notes } = await readSharedLog(files);
    const histories = historiesOf({ own: await readOwnLog(run), shared });
    const { config } = await loadProjectConfig(files);
    const paths = unique(histories.map(({ latest }) => latest.file));
    const known = { config, rulebook: await loadRulebook(files, paths, request.user) };

    const patterns = uncoveredPatterns(histories, known).filter(deservesRule);
    const mayBeSilenced = (entry: LogEntry): boolean => !outranksProject(entry, known.rulebook);
    const proposals = [
      ...(await ruleProposals(patterns.slice(0, MAX_RULES), files)),
      ...ignoreProposals(histories, config, mayBeSilenced),
    ];
    const edits = await editsFor(chosen(proposals, write), known, files, run.repository);
    for (const edit of edits) await writeProjectFile(run.repository, edit);
    return {
      findings: histories.length,
      proposals,
      nearDuplicates: nearDuplicates([...config.slugs, ...slugsByUse(histories)]),
      written: edits.map(({ path }) => path),
      notes: [...notes, ...noteOnRest(patterns)],
    };
  });
}

async function ruleProposals(patterns: RecurringFinding[], files: FileSource): Promise<Proposal[]> {
  const paths = await files.list();
  const rules: Proposal[] = [];
  for (const pattern of patterns) {
    rules.push({ ...ruleProposal(pattern, paths), check: await proposeCheck(pattern, files) });
  }
  return rules;
}

function noteOnRest({ length }: RecurringFinding[]): string[] {
  if (length <= MAX_RULES) return [];
  return [`Rules are proposed for the ${MAX_RULES} most frequent of ${count(length, "pattern")}.`];
}

/** The do-not-flag list has no power over these. */
function outranksProject({ check, rule }: LogEntry, { sections }: Rulebook): boolean {
  const hardBlockers = sections.filter((it) => it.hardBlockers).flatMap(({ rules }) => rules);
  return isInjectionCheck(check) || hardBlockers.some(({ id }) => id === rule);
}

function slugsByUse(histories: FindingHistory[]): string[] {
  const fromModels = histories.filter(({ latest }) => !latest.check);
  return [...groupBy(fromModels, ({ latest }) => latest.slug)]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, MAX_SLUGS_COMPARED)
    .map(([slug]) => slug);
}

function chosen(proposals: Proposal[], write: boolean | string[]): Proposal[] {
  if (typeof write === "boolean") return write ? proposals : [];
  const unknown = write.find((slug) => !proposals.some((proposal) => proposal.slug === slug));
  if (unknown === undefined) return proposals.filter(({ slug }) => write.includes(slug));
  throw new UsageError(
    `Nothing is proposed for ${unknown}.`,
    "`inquest learn` lists the proposals.",
  );
}

/** All are worked out before any is written, so that a refusal leaves nothing half done. */
async function editsFor(
  proposals: Proposal[],
  { config }: Knowledge,
  files: FileSource,
  repository: Repository,
): Promise<NewFile[]> {
  const rules = proposals.filter((proposal) => proposal.kind === "rule");
  const created = rules.flatMap(({ rule, check }) => (check ? [rule, check] : [rule]));
  for (const { path } of created) {
    if ((await readProjectFile(repository, path)) === undefined) continue;
    throw new UsageError(`${path} exists already, so nothing was written.`, "Rename or remove it.");
  }
  const ignore = proposals.filter((it) => it.kind === "ignore").map(({ entry }) => entry);
  const slugs = rules.map(({ slug }) => slug).filter((slug) => !config.slugs.includes(slug));
  if (ignore.length + slugs.length === 0) return created;
  const path = (await files.list()).find((it) => CONFIG.test(it)) ?? `${PROJECT_FOLDER}/config.yml`;
  const text = (await readProjectFile(repository, path)) ?? "";
  return [...created, { path, text: withListItems(path, text, { ignore, slugs }) }];
}

const ATTRIBUTES = `${PROJECT_FOLDER}/.gitattributes`;
const MERGE_BOTH_SIDES = "log.jsonl merge=union";

interface Exported {
  path: string;
  added: number;
  total: number;
  /** The entries that the size limit left no room for. */
  leftOut: number;
  /** Lines that cannot be used. They are kept, at the end. */
  faults: SettingProblem[];
}

/**
 * Adds this machine's log to the team's. Lines are sorted by the file that they are about, so two
 * branches seldom add at one spot, and where they do, git is told to keep both sides.
 */
export async function exportLog(where: Partial<Invocation>): Promise<Exported> {
  const repo = await openRepoContext(where);
  const { repository } = repo;
  const shared = parseLog((await readProjectFile(repository, SHARED_LOG)) ?? "");
  const known = new Set(entriesOf(shared).map(serializeLogEntry));
  const own = (await readOwnLog(repo)).sort(byWorth).map(serializeLogEntry);
  const fresh = unique(own).filter((line) => !known.has(line));
  const taken = sumOf([...shared.entries, ...shared.unreadable], ({ text }) => bytesOf(text));
  const added = firstThatFit(fresh, LIMITS.fileBytes - taken);
  // Lines stay as they were written, with any field that a person has added.
  const lines = unique([...shared.entries.map(({ text }) => text), ...added]).sort(compareText);
  const text = [...lines, ...shared.unreadable.map((line) => line.text), ""].join("\n");

  if (text !== "") {
    await writeProjectFile(repository, { path: SHARED_LOG, text });
    const attributes = (await readProjectFile(repository, ATTRIBUTES)) ?? "";
    if (!/^\/?log\.jsonl\s.*merge/m.test(attributes)) {
      const amended = `${attributes.trimEnd()}\n${MERGE_BOTH_SIDES}\n`.trimStart();
      await writeProjectFile(repository, { path: ATTRIBUTES, text: amended });
    }
  }
  const faults = logErrors(parseLog(text));
  const leftOut = fresh.length - added.length;
  return { path: SHARED_LOG, added: added.length, total: lines.length, leftOut, faults };
}

/** People's decisions before what reviews saw, and the newest first. */
function byWorth(a: LogEntry, b: LogEntry): number {
  const isSighting = ({ event }: LogEntry): number =>
    Number(event === "found" || event === "fixed");
  return isSighting(a) - isSighting(b) || compareText(b.date, a.date);
}

/** A log over the limit is not read at all, which would cost the team every dismissal. */
function firstThatFit(lines: string[], room: number): string[] {
  let bytes = 0;
  return lines.filter((line) => {
    bytes += bytesOf(line);
    return bytes <= room;
  });
}

/** With the line end that a checkout on Windows gives it. */
function bytesOf(line: string): number {
  return Buffer.byteLength(`${line}\r\n`);
}

/** The file as the disk has it, or `undefined` where there is none. */
async function readProjectFile(repository: Repository, path: string): Promise<string | undefined> {
  try {
    const decoded = decode(await readFile(withoutLinks(repository, path)));
    if (decoded) return decoded.text;
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
  throw new UsageError(`${path} is not text.`, "Restore it with git, or remove it.");
}

async function writeProjectFile(repository: Repository, { path, text }: NewFile): Promise<void> {
  const target = withoutLinks(repository, path);
  await mkdir(dirname(target), { recursive: true });
  const mode = lstatSync(target, { throwIfNoEntry: false })?.mode;
  await writeWhole(target, text, { mode, flush: true });
}

/** A link in a repository can point anywhere on the user's disk. */
function withoutLinks({ root }: Repository, path: string): string {
  for (let part = path; part !== "."; part = dirname(part)) {
    if (lstatSync(join(root, part), { throwIfNoEntry: false })?.isSymbolicLink()) {
      const problem = `${part} is a symbolic link, and nothing is written through one.`;
      throw new UsageError(problem, "Put the real file or folder in its place.");
    }
  }
  return join(root, path);
}
