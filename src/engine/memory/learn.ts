import { UsageError } from "../../core/errors.js";
import { groupBy, unique } from "../../core/lists.js";
import type { Lessons, LogEntry, NewFile, Proposal } from "../../core/memory.js";
import type { Invocation } from "../../core/options.js";
import type { Rulebook } from "../../core/rulebook.js";
import { nearDuplicates } from "../../core/slugs.js";
import { count } from "../../core/text.js";
import type { FileSource } from "../../core/trees.js";
import type { Repository } from "../../git/repository.js";
import { freezeScope } from "../../git/scope.js";
import { trustedFiles } from "../../git/trusted.js";
import { loadProjectConfig } from "../../project/config/project-config.js";
import { withListItems } from "../../project/memory/config-edit.js";
import { type Dossier, dossiersOf } from "../../project/memory/dossiers.js";
import {
  deservesRule,
  type Knowledge,
  type Pattern,
  uncoveredPatterns,
} from "../../project/memory/patterns.js";
import { ignoreProposals, ruleProposal } from "../../project/memory/proposals.js";
import { loadRulebook } from "../../project/rules/rulebook.js";
import { PROJECT_FOLDER } from "../../project/settings/folder.js";
import { openRequest } from "../run/request.js";
import { withScratchRun } from "../run/examine.js";
import { readOwnLog, readSharedLog } from "./logs.js";
import { readProjectFile, writeProjectFile } from "./project-files.js";
import { proposeCheck } from "./propose-check.js";

const CONFIG = /^\.inquest\/config\.ya?ml$/i;
/** More than a person reads at one sitting. Each rule also costs a search of the repository. */
const MOST_RULES = 20;
const MOST_SLUGS_COMPARED = 500;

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
    const dossiers = dossiersOf({ own: await readOwnLog(run), shared });
    const { config } = await loadProjectConfig(files);
    const paths = unique(dossiers.map(({ latest }) => latest.file));
    const known = { config, rulebook: await loadRulebook(files, paths, request.user) };

    const patterns = uncoveredPatterns(dossiers, known).filter(deservesRule);
    const mayBeSilenced = (entry: LogEntry): boolean => !outranksProject(entry, known.rulebook);
    const proposals = [
      ...(await ruleProposals(patterns.slice(0, MOST_RULES), files)),
      ...ignoreProposals(dossiers, config, mayBeSilenced),
    ];
    const edits = await editsFor(chosen(proposals, write), known, files, run.repository);
    for (const edit of edits) await writeProjectFile(run.repository, edit);
    return {
      findings: dossiers.length,
      proposals,
      nearDuplicates: nearDuplicates([...config.slugs, ...slugsByUse(dossiers)]),
      written: edits.map(({ path }) => path),
      notes: [...notes, ...noteOnRest(patterns)],
    };
  });
}

async function ruleProposals(patterns: Pattern[], files: FileSource): Promise<Proposal[]> {
  const paths = await files.list();
  const rules: Proposal[] = [];
  for (const pattern of patterns) {
    rules.push({ ...ruleProposal(pattern, paths), check: await proposeCheck(pattern, files) });
  }
  return rules;
}

function noteOnRest({ length }: Pattern[]): string[] {
  if (length <= MOST_RULES) return [];
  return [`Rules are proposed for the ${MOST_RULES} most frequent of ${count(length, "pattern")}.`];
}

/** The do-not-flag list has no power over these. */
function outranksProject({ check, rule }: LogEntry, { sections }: Rulebook): boolean {
  const hardBlockers = sections.filter((it) => it.hardBlockers).flatMap(({ rules }) => rules);
  return check?.startsWith("INJ-") === true || hardBlockers.some(({ id }) => id === rule);
}

function slugsByUse(dossiers: Dossier[]): string[] {
  const fromModels = dossiers.filter(({ latest }) => !latest.check);
  return [...groupBy(fromModels, ({ latest }) => latest.slug)]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, MOST_SLUGS_COMPARED)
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
