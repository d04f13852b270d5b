// `inquest learn`: proposes rules from past reviews, and writes them into `.inquest` if asked.
import { PROJECT_FOLDER } from "../../config/fields.js";
import { loadProjectConfig } from "../../config/project.js";
import type { FileSource } from "../../core/change.js";
import { isInjectionCheck } from "../../core/check.js";
import type { Lessons, LogEntry, NewFile, Proposal } from "../../core/memory.js";
import type { Invocation } from "../../core/options.js";
import type { Rulebook } from "../../core/rules.js";
import { nearDuplicates } from "../../core/slugs.js";
import type { Repository } from "../../git/repository.js";
import { freezeScope } from "../../git/scopes/scope.js";
import { trustedFiles } from "../../git/trusted-settings.js";
import { type FindingHistory, historiesOf } from "../../memory/history.js";
import {
  deservesRule,
  type ProjectRules,
  type RecurringFinding,
  uncoveredPatterns,
} from "../../memory/learn/patterns.js";
import { ignoreProposals, ruleProposal, withListItems } from "../../memory/learn/proposals.js";
import { proposeCheck } from "../../memory/learn/propose-check.js";
import { readOwnLog, readSharedLog } from "../../memory/log-files.js";
import { loadRulebook } from "../../rules/rulebook.js";
import { openRequest } from "../../run/request.js";
import { UsageError } from "../../support/errors.js";
import { groupBy, unique } from "../../support/lists.js";
import { count } from "../../support/text.js";
import { withScratchRun } from "../review/start.js";
import { readProjectFile, writeProjectFile } from "./project-files.js";

const CONFIG = /^\.inquest\/config\.ya?ml$/i;
/** Few people would read more proposals than this, and each costs a search of the repository. */
const MAX_RULES = 20;
const MAX_SLUGS_COMPARED = 500;

/** Proposes rules from the logs. `write` applies all proposals, or those for the given slugs. */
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
    const mayBeSilenced = (entry: LogEntry): boolean => !cannotBeIgnored(entry, known.rulebook);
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

/** Prompt injection findings and hard blockers cannot be silenced by the do-not-flag list. */
function cannotBeIgnored({ check, rule }: LogEntry, { sections }: Rulebook): boolean {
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

/** Computes every edit before any is written, so that an error leaves nothing half done. */
async function editsFor(
  proposals: Proposal[],
  { config }: ProjectRules,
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
