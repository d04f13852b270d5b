import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Analysis } from "../../checks/run.js";
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { Change, ChangedSource, FileSet } from "../../core/change.js";
import type { CheckRun, Position } from "../../core/check.js";
import type { UserConfig } from "../../core/config.js";
import type { Anchor } from "../../core/finding.js";
import type { ChangeMap } from "../../core/map.js";
import type { Dismissal } from "../../core/memory.js";
import type { AnchoredCheck, RunSettings, Snapshot } from "../../core/snapshot.js";
import { HOST_MODEL } from "../../core/task.js";
import { readHistory } from "../../git/history.js";
import { readInterimFiles } from "../../git/interim-files.js";
import { readSecretFiles } from "../../git/secret-contents.js";
import { openTrees } from "../../git/trees.js";
import { recall } from "../../memory/recall.js";
import { anchorAt, renamesOf, squeeze } from "../../review/anchor.js";
import type { SourceLookup } from "../../review/answers/quote.js";
import { chooseLevel } from "../../review/plan/levels.js";
import { buildShards, shardTokens } from "../../review/plan/shards.js";
import { maskSecrets } from "../../secrets/mask.js";
import type { RepeatFinder } from "../../secrets/repeats.js";
import { containsMask } from "../../secrets/secret-files.js";
import type { Run, RunOptions } from "../../store/runs.js";
import { packagePath } from "../../support/files.js";
import { hash } from "../../support/hash.js";
import { splitLines } from "../../support/text.js";
import { endpointOf, identifyModels } from "../request.js";
import { knownSecrets } from "../trees/known-secrets.js";
import { maskForRun, maskedView } from "../trees/mask.js";
import { loadSources, readChanged } from "../trees/sources.js";
import { decideFileSet } from "./file-set.js";
import { loadProject, type Project } from "./project.js";
import { runProjectChecks } from "./project-checks.js";
import { findBranchSpec, readSpecFile } from "./spec.js";

/** What a pull request adds to a change. */
interface PullRequestContext {
  description?: string;
  dismissals?: Dismissal[];
  notes?: string[];
}

/** Does all the reading that a review needs, so that the review itself can be pure. */
export async function takeSnapshot(
  run: Run,
  change: Change,
  user: UserConfig,
  context: PullRequestContext = {},
  options: RunOptions = run.manifest.options,
): Promise<Snapshot> {
  const trees = openTrees(run.objects, change.trees, change.baseCommit);
  const [project, sources, { analyse }] = await Promise.all([
    loadProject(run, change, user),
    readChanged(trees, change.files),
    // A quarter of the program, loaded while git looks through the working tree.
    import("../../checks/run.js"),
  ]);
  const fileSet = await decideFileSet(run.objects, change, sources, project.files);
  const spec = options.spec
    ? await readSpecFile(run.invocation.cwd, options.spec)
    : await defaultSpec({ change, trees }, project, context);
  const isReviewed = new Set(fileSet.reviewed);
  const reviewed = sources.filter(({ path }) => isReviewed.has(path));

  const subject = subjectOf(
    run,
    { change, sources, reviewed, trees },
    textsOf(change, spec, project),
  );
  const known = await knownSecrets(run, change);
  const [analysis, own, masked] = await Promise.all([
    analyse(subject, readHistory(run.objects, change, fileSet.reviewed)),
    runProjectChecks(run, subject, project, user),
    maskSources(reviewed, known),
  ]);
  const checks = [...analysis.checks, ...own.checks];
  const map = await maskForRun(analysis.map, run);
  const secrets = await knownSecrets(run);
  const recalled = await recall(run, project.files, {
    ...context,
    change,
    head: trees.new,
    map,
    secrets,
  });

  const identities = await identifyModels({ options, user, invocation: run.invocation });
  const window = options.model ? endpointOf(options.model, options, user).contextWindow : undefined;
  return {
    run: run.id,
    date: run.manifest.date,
    settings: { ...settingsOf(options, user, project, map), identities },
    change: { ...change, commits: await maskForRun(change.commits, run) },
    ...fitFiles(masked, fileSet, analysis, shardTokens(window)),
    ...(await maskForRun({ config: project.config, rulebook: project.rulebook, spec }, run)),
    map,
    checks: await anchorHits(run, checks, subject),
    memory: recalled.memory,
    prompts: readPrompts(),
    notes: [change, project, own, recalled, context].flatMap(({ notes = [] }) => notes),
  };
}

function subjectOf(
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
  { description }: PullRequestContext,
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
  const { model, focus } = options;
  return {
    level: chooseLevel(options.level ?? config.level, map),
    failOn: options.failOn ?? config.failOn,
    allowIncomplete: options.allowIncomplete ?? false,
    debt: options.debt ?? false,
    model,
    models: model && model !== HOST_MODEL ? user.models : {},
    singleContext: options.singleContext ?? false,
    focus,
  };
}

/** The reviewed files as patches show them. */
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
  // Masking keeps every line in its place, so the outlines of the plain text hold.
  const sources = masked.map((source) => ({ ...source, outline: outlines.get(source.path) ?? [] }));
  const { shards, skipped } = buildShards(sources, map, budget);
  const unfit = new Set(skipped.map(({ path }) => path));
  const kept = fileSet.reviewed.filter((path) => !unfit.has(path));
  return {
    shards,
    fileSet: { ...fileSet, reviewed: kept, skipped: [...fileSet.skipped, ...skipped] },
  };
}

/** Enough of a hash to notice another secret, and too little to test guesses against. */
const SECRET_HASH_CHARS = 4;

/** Gives each hit its quote and its fingerprint, from the masked text. */
async function anchorHits(
  run: Run,
  checks: CheckRun[],
  subject: AnalysisInput,
): Promise<AnchoredCheck[]> {
  const positions = checks.flatMap(({ hits }) => hits.flatMap((hit) => [hit, ...(hit.also ?? [])]));
  const files = new Set(positions.map(({ file }) => file));
  const masked = maskedView(run, subject.change.trees);
  const lookup = await loadSources(masked, renamesOf(subject.change), [...files]);
  const changed = new Set(subject.change.files.map(({ path }) => path));
  const texts = await maskForRun(
    subject.texts.filter(({ name }) => files.has(name) && !changed.has(name)),
    run,
  );

  const anchorOf = ({ file, line, side = "new" }: Position): Anchor => {
    const text = texts.find(({ name }) => name === file)?.text;
    const inTree = text === undefined ? (lookup(file, side) ?? lookup(file, "old")) : undefined;
    // A secret file has no text at all, and its hit no quote.
    const source = inTree ?? { file, side, lines: splitLines(text ?? ""), outline: [] };
    return anchorAt(source, { start: line, end: line });
  };
  return (await maskForRun(checks, run)).map((check) => ({
    ...check,
    hits: check.hits.map((hit) => ({
      ...hit,
      anchor: check.id === "SEC-01" ? tiedToSecret(anchorOf(hit), subject, lookup) : anchorOf(hit),
      also: (hit.also ?? []).map(anchorOf),
    })),
  }));
}

/** All secrets look alike when masked, so a dismissed sample would excuse a real one in its place. */
function tiedToSecret(anchor: Anchor, { sources }: AnalysisInput, lookup: SourceLookup): Anchor {
  const { file, line } = anchor;
  const masked = lookup(file, "new")?.lines ?? [];
  let last = line;
  while (containsMask(masked[last] ?? "")) last++;
  const lines = splitLines(sources.find(({ path }) => path === file)?.after ?? "");
  const secret = hash(squeeze(lines.slice(line - 1, last).join(""))).slice(0, SECRET_HASH_CHARS);
  return { ...anchor, codeHash: hash(anchor.codeHash, secret) };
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
