// Takes a run's snapshot: everything that a review needs to know about a change.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { analyse, type Analysis } from "../../checks/run.js";
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { Change, ChangedSource, FileSet } from "../../core/change.js";
import type { UserConfig } from "../../core/config.js";
import type { ChangeMap } from "../../core/map.js";
import type { Dismissal } from "../../core/memory.js";
import type { OptionalCheck, RunSettings, Snapshot } from "../../core/snapshot.js";
import { HOST_MODEL } from "../../core/task.js";
import { readHistory } from "../../git/history.js";
import { readInterimFiles } from "../../git/interim-files.js";
import { readSecretFiles } from "../../git/secret-contents.js";
import type { StatusEntry } from "../../git/status.js";
import { openTrees } from "../../git/trees.js";
import { recall } from "../../memory/recall.js";
import { chooseLevel } from "../../review/plan/auto.js";
import { buildShards, shardTokens } from "../../review/plan/shards.js";
import { maskSecrets } from "../../secrets/mask.js";
import type { RepeatFinder } from "../../secrets/repeats.js";
import type { Run, RunOptions } from "../../store/runs.js";
import { idsOf } from "../../support/lists.js";
import { packagePath } from "../../support/package.js";
import { endpointOf, identifyModels } from "../connect-models.js";
import { learnSecrets } from "../trees/known-secrets.js";
import { maskForRun } from "../trees/mask.js";
import { readChanged } from "../trees/sources.js";
import { anchorHits } from "./anchor-hits.js";
import { decideFileSet } from "./file-set.js";
import { loadProject, type Project } from "./project.js";
import { runProjectChecks } from "./project-checks.js";
import { readRelatedCode } from "./related-code.js";
import { findBranchSpec } from "./spec.js";
import { type PreparedTests, prepareTests } from "./tests.js";

/** What the caller knows besides the change. */
export interface SnapshotContext {
  /** The spec that the user named. */
  spec?: Snapshot["spec"];
  description?: string;
  dismissals?: Dismissal[];
  notes?: string[];
  /** The state of the working tree, if the caller is reading it already. */
  status?: Promise<StatusEntry[]>;
}

/**
 * Does all the I/O that a review needs, so that the review itself can be pure. A review of fixes
 * passes its own `options`.
 */
export async function takeSnapshot(
  run: Run,
  change: Change,
  user: UserConfig,
  context: SnapshotContext = {},
  options: RunOptions = run.manifest.options,
): Promise<Snapshot> {
  const { project, fileSet, spec, input } = await readInput(run, change, user, context);
  const { trees, reviewed } = input;
  const history = readHistory(run.objects, change, fileSet.reviewed);
  // The search for secrets comes first, since whatever masks a text before the snapshot is stored
  // relies on it. It then goes on while other threads parse the code.
  const [{ repeats: known }, analysis, own] = await Promise.all([
    learnSecrets(run, change),
    analyse(input, history),
    runProjectChecks(run, input, project, user),
  ]);
  const masked = await maskSources(reviewed, known);
  const map = await maskForRun(analysis.map, run);
  const { commands } = project.config;
  const hasModel = options.model !== undefined;
  const tests = await prepareTests(run, { input, map, commands, user, hasModel });
  const query = { ...context, change, head: trees.new, map, secrets: known };
  const recalled = await recall(run, project.files, query);

  const checks = [...analysis.checks, ...own.checks, ...tests.checks];
  const identities = await identifyModels({ options, user, invocation: run.invocation });
  const window = options.model ? endpointOf(options.model, options, user).contextWindow : undefined;
  return {
    run: run.id,
    date: run.manifest.date,
    settings: {
      ...settingsOf(options, user, project, map),
      identities,
      runsTests: tests.runsTests,
    },
    change: { ...change, commits: await maskForRun(change.commits, run) },
    ...fitFiles(masked, fileSet, analysis, shardTokens(window)),
    ...(await maskForRun({ config: project.config, rulebook: project.rulebook, spec }, run)),
    map,
    ...(options.model && (await readRelatedCode(run, input, { ...analysis, map }, await history))),
    checks: await anchorHits(run, checks, input, analysis),
    optionalChecks: [...optionalBuiltIns(input, analysis, tests), ...own.commands],
    testing: tests.testing,
    memory: recalled.memory,
    prompts: readPrompts(),
    notes: [change, project, own, recalled, context].flatMap(({ notes = [] }) => notes),
  };
}

/** The built-in checks that run only on request. */
function optionalBuiltIns(
  { advisories }: AnalysisInput,
  analysis: Analysis,
  tests: PreparedTests,
): OptionalCheck[] {
  const failed = [...analysis.checks, ...tests.checks].filter(({ status }) => status === "error");
  const builtIn = (id: string, isOn: boolean): OptionalCheck => ({
    id,
    ran: isOn && !idsOf(failed).includes(id),
    sources: [id],
  });
  return [
    { ...builtIn("RUN-01", !tests.cannotRun), unfinished: tests.unfinished },
    builtIn("DEP-05", advisories),
  ];
}

/** Reads the project's settings, the changed files and the spec. */
async function readInput(
  run: Run,
  change: Change,
  user: UserConfig,
  context: SnapshotContext,
): Promise<{ project: Project; fileSet: FileSet; spec: Snapshot["spec"]; input: AnalysisInput }> {
  const trees = openTrees(run.objects, change.trees, change.baseCommit);
  const [project, sources] = await Promise.all([
    loadProject(run, change, user, context.status),
    readChanged(trees, change.files),
  ]);
  const fileSet = await decideFileSet(run.objects, change, sources, project.files);
  const spec = context.spec ?? (await defaultSpec({ change, trees }, project, context));
  const isReviewed = new Set(fileSet.reviewed);
  const reviewed = sources.filter(({ path }) => isReviewed.has(path));

  const texts = textsOf(change, spec, project);
  const input = analysisInputOf(run, { change, sources, reviewed, trees }, texts);
  return { project, fileSet, spec, input };
}

function analysisInputOf(
  { manifest, invocation, objects }: Run,
  files: Pick<AnalysisInput, "change" | "sources" | "reviewed" | "trees">,
  texts: AnalysisInput["texts"],
): AnalysisInput {
  return {
    ...files,
    readSecretFiles: () => readSecretFiles(objects, files.change),
    readInterimFiles: () => readInterimFiles(objects, files.change, manifest.options.paths),
    texts,
    advisories: manifest.options.advisories ?? false,
    env: invocation.env,
    signal: invocation.signal,
  };
}

async function defaultSpec(
  { change, trees }: Pick<AnalysisInput, "change" | "trees">,
  { config }: Project,
  { description }: SnapshotContext,
): Promise<Snapshot["spec"]> {
  const described = description?.trim()
    ? { source: "the pull request", text: description }
    : undefined;
  return (await findBranchSpec(config, change, trees.new)) ?? described;
}

function textsOf(
  { commits }: Change,
  spec: Snapshot["spec"],
  { rulebook }: Project,
): AnalysisInput["texts"] {
  return [
    ...commits.map(({ id, message }) => ({ name: `(commit ${id.slice(0, 7)})`, text: message })),
    ...(spec ? [{ name: "(spec)", text: spec.text }] : []),
    ...rulebook.files,
  ];
}

function settingsOf(
  options: RunOptions,
  user: UserConfig,
  { config }: Project,
  map: ChangeMap,
): RunSettings {
  const { model, focus, level = config.level } = options;
  return {
    level: chooseLevel(level, map),
    auto: level === "auto" || undefined,
    failOn: options.failOn ?? config.failOn,
    allowIncomplete: options.allowIncomplete ?? false,
    debt: options.debt ?? false,
    model,
    models: model && model !== HOST_MODEL ? user.models : {},
    singleContext: options.singleContext ?? false,
    focus,
  };
}

/** Masks the secrets in the reviewed files before patches are made from them. */
async function maskSources(
  reviewed: ChangedSource[],
  known: RepeatFinder,
): Promise<ChangedSource[]> {
  const sources: ChangedSource[] = [];
  for (const source of reviewed) {
    const before = source.before && (await maskSecrets(source.before, known));
    const after = source.after && (await maskSecrets(source.after, known));
    sources.push({ ...source, before, after });
  }
  return sources;
}

/** Fits the files into shards. What cannot fit moves to `skipped`. */
function fitFiles(
  masked: ChangedSource[],
  fileSet: FileSet,
  { map, outlines }: Analysis,
  budget: number,
): Pick<Snapshot, "shards" | "fileSet"> {
  // Masking does not move lines, so the outlines of the unmasked text are still valid.
  const sources = masked.map((source) => ({ ...source, outline: outlines.get(source.path) ?? [] }));
  const { shards, skipped } = buildShards(sources, map, budget);
  const unfit = new Set(skipped.map(({ path }) => path));
  const kept = fileSet.reviewed.filter((path) => !unfit.has(path));
  return {
    shards,
    fileSet: { ...fileSet, reviewed: kept, skipped: [...fileSet.skipped, ...skipped] },
  };
}

export function readPrompts(): Record<string, string> {
  const root = packagePath("prompts");
  const files = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".md"),
  );
  const entries = files.sort().map((file): [string, string] => {
    const name = file.slice(0, -".md".length).replaceAll("\\", "/");
    return [name, readFileSync(join(root, file), "utf8").trim()];
  });
  return Object.fromEntries(entries);
}
