// Lists the built-in checks, runs them, and builds the map of the change.
import { buildMap } from "../code/map/map.js";
import { codeFacts } from "../code/references/analyze.js";
import { outlineFrom } from "../code/resolve/codebase.js";
import { outlineOf } from "../code/syntax/outline.js";
import type { AnalysisInput } from "../core/analysis-input.js";
import type { Span } from "../core/change.js";
import type { CheckRun, CheckStatus, Hit, LeadHit, Position } from "../core/check.js";
import { cap, type ChangeMap, type History } from "../core/map.js";
import { dependencyFacts } from "../dependencies/changes.js";
import { messageOf } from "../support/errors.js";
import { groupBy, sumOf, uniqueBy } from "../support/lists.js";
import { count } from "../support/text.js";
import type { Check, CheckContext, CheckOutcome } from "./check.js";
import { editedMigration } from "./companions/edited-migration.js";
import { missingPartner } from "./companions/missing-partner.js";
import { parallelTables } from "./companions/parallel-tables.js";
import { brokenData } from "./content/broken-data.js";
import { conflictMarkers } from "./content/conflict-markers.js";
import { encodedBlobs } from "./content/encoded-blobs.js";
import { focusedTests } from "./content/focused-tests.js";
import { invisibleCharacters } from "./content/invisible-characters.js";
import { removedSafeguards } from "./content/removed-safeguards.js";
import { promptInjection } from "./content/prompt-injection.js";
import { weakenedTests } from "./content/weakened-tests.js";
import { advisories } from "./dependencies/advisories.js";
import { licenceChange, sourceSwap } from "./dependencies/licence-and-source.js";
import { lockstepDrift } from "./dependencies/lockstep-drift.js";
import { staleLockfile } from "./dependencies/stale-lockfile.js";
import { brokenCalls } from "./references/broken-calls.js";
import { missingNames } from "./references/missing-names.js";
import { missingVariants } from "./references/missing-variants.js";
import { secrets } from "./secrets/added.js";
import { secretFiles } from "./secrets/secret-files.js";
import {
  builtQueries,
  deserialisation,
  disabledTls,
  dynamicCode,
  filePaths,
  outboundUrls,
  rawHtml,
  shell,
  weakCrypto,
} from "./sinks/patterns.js";
import { workflowExpressions } from "./sinks/workflow-expressions.js";

export interface Analysis {
  map: ChangeMap;
  checks: CheckRun[];
  /** The declarations of each changed source file, in the head. */
  outlines: ReadonlyMap<string, readonly Span[]>;
  /** The declarations in any text. Most files were parsed for the map, and are reused. */
  outlineOf: typeof outlineOf;
}

/** Checks for a change that leaves out what normally comes with it. */
const companionChecks: Check[] = [parallelTables, editedMigration, missingPartner];

/** The checks that need only the text of the change. */
const contentChecks: Check<AnalysisInput>[] = [
  invisibleCharacters,
  promptInjection,
  encodedBlobs,
  secrets,
  secretFiles,
  shell,
  dynamicCode,
  deserialisation,
  builtQueries,
  rawHtml,
  filePaths,
  outboundUrls,
  weakCrypto,
  disabledTls,
  workflowExpressions,
  removedSafeguards,
  focusedTests,
  weakenedTests,
  conflictMarkers,
  brokenData,
];

const dependencyChecks: Check[] = [
  staleLockfile,
  lockstepDrift,
  licenceChange,
  sourceSwap,
  advisories,
];

const referenceChecks: Check[] = [missingNames, brokenCalls, missingVariants];

/** In the order in which reports list them. */
const builtInChecks: Check[] = [
  ...contentChecks,
  ...companionChecks,
  ...referenceChecks,
  ...dependencyChecks,
];

/** A finder has to judge every lead, so each check reports only its first few. */
const MAX_LEADS = 8;
const MAX_OTHER_LOCATIONS = 24;

/**
 * Runs every analysis that needs no model. It rejects only when the review is aborted. Any other
 * failure gives the status `error` to the checks that needed the failed part, and the rest still
 * run.
 */
export async function analyse(input: AnalysisInput, reading: Promise<History>): Promise<Analysis> {
  const [code, dependencies, history] = await Promise.all([
    deferFailure("The code's facts could not be gathered", codeFacts(input)),
    deferFailure("The dependencies could not be read", dependencyFacts(input)),
    // Git reads the history while the code is being parsed.
    reading,
  ]);
  const context: CheckContext = {
    ...input,
    history: history.facts,
    get code() {
      return code();
    },
    get dependencies() {
      return dependencies();
    },
  };
  const checks = await runChecks(builtInChecks, context);
  try {
    const map = await buildMap(input, code(), dependencies(), history);
    const { outlines, evidence } = code();
    const { codebases } = evidence.context;
    return { map, checks, outlines, outlineOf: (path, text) => outlineFrom(codebases, path, text) };
  } catch (error) {
    input.signal?.throwIfAborted();
    return {
      map: fallbackMap(input),
      checks: [...checks, failedMap(error)],
      outlines: new Map(),
      outlineOf,
    };
  }
}

/** Returns a getter that gives the result or throws, so that only those who use it fail. */
async function deferFailure<T>(failure: string, work: Promise<T>): Promise<() => T> {
  try {
    const result = await work;
    return () => result;
  } catch (cause) {
    return () => {
      throw new Error(`${failure}: ${messageOf(cause)}`, { cause });
    };
  }
}

function fallbackMap({ reviewed }: AnalysisInput): ChangeMap {
  const none = cap([], 0);
  return {
    files: reviewed.map(({ path, added, removed }) => ({
      path,
      cluster: ".",
      role: "code",
      added,
      removed,
      symbols: [],
    })),
    symbols: none,
    definitions: none,
    predicates: none,
    peers: none,
    dependencies: none,
    notes: ["The map could not be built, so it only lists the files."],
  };
}

/** The map decides which finders run, so this error keeps a review without one incomplete. */
function failedMap(error: unknown): CheckRun {
  return {
    id: "MAP",
    title: "The map of the change",
    owner: "cross-file",
    category: "correctness",
    status: "error",
    detail: messageOf(error),
    hits: [],
  };
}

/** Returns one result for each check, in order. It rejects only when the review is aborted. */
export async function runChecks<Context extends AnalysisInput>(
  checks: readonly Check<Context>[],
  context: Context,
): Promise<CheckRun[]> {
  return Promise.all(
    checks.map(async (check) => {
      const { id, title, owner, category } = check;
      return { id, title, owner, category, ...(await resultOf(check, context)) };
    }),
  );
}

type Result = Pick<CheckRun, "status" | "detail" | "hits">;

async function resultOf<Context extends AnalysisInput>(
  check: Check<Context>,
  context: Context,
): Promise<Result> {
  try {
    context.signal?.throwIfAborted();
    const reason = check.skip?.(context);
    if (reason !== undefined) return { status: "not-run", detail: reason, hits: [] };
    const outcome = await check.run(context);
    return capHits(Array.isArray(outcome) ? { hits: outcome } : outcome);
  } catch (error) {
    context.signal?.throwIfAborted();
    return { status: "error", detail: messageOf(error), hits: [] };
  }
}

function capHits({ hits, status = statusOf(hits), detail }: CheckOutcome): Result {
  const findings = hits.filter((hit) => hit.kind === "finding");
  const leads = mergeLeads(hits.filter((hit) => hit.kind === "lead"));
  const kept = [...findings, ...leads.slice(0, MAX_LEADS)].map((hit) => ({
    ...hit,
    also: hit.also?.slice(0, MAX_OTHER_LOCATIONS),
  }));
  const leftOut = countPlaces([...findings, ...leads]) - countPlaces(kept);
  const details = [detail, leftOut > 0 && `${count(leftOut, "more place")} not listed`].filter(
    Boolean,
  );
  return { status, ...(details.length > 0 && { detail: details.join("; ") }), hits: kept };
}

function statusOf(hits: Hit[]): CheckStatus {
  if (hits.some((hit) => hit.kind === "finding")) return "fail";
  return hits.length > 0 ? "warn" : "pass";
}

/** Merges leads with the same summary in one file, and across files if too many remain. */
function mergeLeads(leads: LeadHit[]): LeadHit[] {
  const byFile = mergeBy(leads, (lead) => `${lead.file}\0${lead.summary}`);
  return byFile.length <= MAX_LEADS ? byFile : mergeBy(byFile, (lead) => lead.summary);
}

function mergeBy(leads: LeadHit[], keyOf: (lead: LeadHit) => string): LeadHit[] {
  return [...groupBy(leads, keyOf).values()].flatMap((repeats) => {
    const places = uniqueBy(
      repeats.flatMap(placesOf),
      ({ file, line, side }) => `${file}\0${line}\0${side ?? "new"}`,
    );
    return repeats.slice(0, 1).map((first) => ({ ...first, also: places.slice(1) }));
  });
}

function placesOf({ file, line, side, also = [] }: Hit): Position[] {
  return [{ file, line, ...(side && { side }) }, ...also];
}

function countPlaces(hits: Hit[]): number {
  return sumOf(hits, (hit) => placesOf(hit).length);
}
