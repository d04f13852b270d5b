import type { Subject } from "../../analysis/subject.js";
import type { Change } from "../../core/change.js";
import type { UserConfig } from "../../core/config.js";
import type { ChangeMap } from "../../core/map.js";
import type { Dismissal } from "../../core/memory.js";
import type { RunSettings, Snapshot } from "../../core/snapshot.js";
import { HOST_MODEL } from "../../core/task.js";
import { readHistory } from "../../git/history/facts.js";
import { readInterimFiles } from "../../git/history/interim-files.js";
import { readSecretFiles } from "../../git/secret-contents.js";
import { openTrees } from "../../git/trees.js";
import { chooseLevel } from "../../review/plan/levels.js";
import { shardTokens } from "../../review/plan/shards.js";
import { endpointOf, identifyModels } from "../run/connect.js";
import { decideFileSet } from "./file-set.js";
import { knownSecrets } from "../trees/known-secrets.js";
import { maskStrings } from "../trees/mask.js";
import { recall } from "../memory/recall.js";
import { runProjectChecks } from "./project-checks.js";
import { readChanged } from "../trees/sources.js";
import type { Run, RunOptions } from "../store/runs.js";
import { anchorHits } from "./anchor-hits.js";
import { fitFiles, maskSources } from "./fit.js";
import { loadProject, type Project } from "./project.js";
import { readPrompts } from "./prompts.js";
import { findBranchSpec, readSpecFile } from "./spec.js";

/** What a pull request adds to a change. */
export interface Context {
  description?: string;
  dismissals?: Dismissal[];
  notes?: string[];
}

/** Does all the reading that a review needs, so that the review itself can be pure. */
export async function takeSnapshot(
  run: Run,
  change: Change,
  user: UserConfig,
  context: Context = {},
): Promise<Snapshot> {
  const { options } = run.manifest;
  const trees = openTrees(run.objects, change.trees, change.baseCommit);
  const [project, sources, { analyse }] = await Promise.all([
    loadProject(run, change, user),
    readChanged(trees, change.files),
    // A quarter of the program, loaded while git looks through the working tree.
    import("../../analysis/analyse.js"),
  ]);
  const fileSet = await decideFileSet(run.objects, change, sources, project.files);
  const spec = await chooseSpec(run, { change, trees }, project, context);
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
  const map = await maskStrings(analysis.map, run);
  const recalled = await recall(run, project.files, { ...context, change, head: trees.new, map });

  const identities = await identifyModels({ options, user, invocation: run.invocation });
  const window = options.model ? endpointOf(options.model, options, user).contextWindow : undefined;
  return {
    run: run.id,
    date: run.manifest.date,
    settings: { ...settingsOf(options, user, project, map), identities },
    change: { ...change, commits: await maskStrings(change.commits, run) },
    ...fitFiles(masked, fileSet, analysis, shardTokens(window)),
    ...(await maskStrings({ config: project.config, rulebook: project.rulebook, spec }, run)),
    map,
    checks: await anchorHits(run, checks, subject),
    memory: recalled.memory,
    prompts: readPrompts(),
    notes: [change, project, own, recalled, context].flatMap(({ notes = [] }) => notes),
  };
}

function subjectOf(
  { manifest, invocation, objects }: Run,
  files: Pick<Subject, "change" | "sources" | "reviewed" | "trees">,
  texts: Subject["texts"],
): Subject {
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

async function chooseSpec(
  { manifest, invocation }: Run,
  { change, trees }: Pick<Subject, "change" | "trees">,
  { config }: Project,
  { description }: Context,
): Promise<Snapshot["spec"]> {
  if (manifest.options.spec) return readSpecFile(invocation.cwd, manifest.options.spec);
  const described = description?.trim()
    ? { source: "the pull request", text: description }
    : undefined;
  return (await findBranchSpec(config, change, trees.new)) ?? described;
}

function textsOf(
  { commits }: Change,
  spec: Snapshot["spec"],
  { rulebook }: Project,
): Subject["texts"] {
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
