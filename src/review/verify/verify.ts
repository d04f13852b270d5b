import { isDuplicateCandidate } from "../../core/identity.js";
import type { Problem } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Ask, Expected, Verdict } from "../../core/task.js";
import { isDefect } from "../../core/vocabulary.js";
import { chunk, groupBy } from "../../support/lists.js";
import { changeIntroduction } from "../briefs/context.js";
import { claimLine } from "../briefs/finder.js";
import { verifierInstructions } from "../briefs/verifier.js";
import {
  byPlace,
  byStrength,
  type Candidate,
  discard,
  type Discarded,
  type Judged,
  placesOf,
  type VerifiedCandidates,
} from "../candidate.js";
import { fieldsOfVerdict } from "../carried-fields.js";
import { isCombined, LEVEL_PLANS } from "../plan/levels.js";
import { halves } from "../plan/shards.js";
import { whenAll } from "../task-queue.js";
import { absorb } from "./merge.js";

/** Has the candidates judged, and adds them to the docket. */
export function verify(
  snapshot: Snapshot,
  ask: Ask,
  candidates: Candidate[],
  verified: VerifiedCandidates,
): VerifiedCandidates | undefined {
  const { level } = snapshot.settings;
  const { stance } = LEVEL_PLANS[level];
  if (!stance) {
    const unchecked = candidates.map((candidate) =>
      unverified(candidate, `Level ${level} checks only the quote`),
    );
    return { ...verified, standing: [...verified.standing, ...unchecked] };
  }

  const others = neighboursAmong([...verified.standing, ...candidates]);
  const rulings = runVerifier(snapshot, ask, { name: "verifier", stance, candidates, others });
  if (!rulings) return undefined;

  const standing = new Map<Candidate, Judged>(verified.standing.map((judged) => [judged, judged]));
  for (const ruling of rulings) {
    const judged = applyVerdict(ruling);
    if (judged) standing.set(ruling.candidate, judged);
  }
  const refuted = rulings.flatMap((ruling) => refutation(ruling) ?? []);
  return {
    standing: joinSameCauses(standing, rulings).sort(byPlace),
    dropped: [...verified.dropped, ...refuted],
    problems: [...verified.problems, ...failuresOf(rulings)],
  };
}

export function refutation({ candidate, verdict }: VerifyResult): Discarded | undefined {
  if (verdict?.verdict !== "refuted") return undefined;
  return discard(candidate, { by: "verifier", reason: verdict.reason });
}

/** The candidate with its verdict, or `undefined` if it was refuted. */
export function applyVerdict({ candidate, verdict, failure }: VerifyResult): Judged | undefined {
  if (!verdict) return unverified(candidate, `The verifier failed: ${failure}`);
  if (verdict.verdict === "refuted") return undefined;
  return { ...candidate, ...fieldsOfVerdict({ ...verdict, verdict: verdict.verdict }) };
}

export function unverified(candidate: Candidate, why: string): Judged {
  return { ...candidate, verdict: "unverified", verification: why };
}

export function failuresOf(rulings: VerifyResult<unknown>[]): Problem[] {
  return rulings.flatMap(({ failure }) =>
    failure ? [{ task: "verifier", message: failure }] : [],
  );
}

const MAX_OTHER_CLAIMS = 24;

/** What a verifier made of one candidate. */
export interface VerifyResult<Other = Candidate> {
  candidate: Candidate;
  verdict?: Verdict;
  /** Why there is no verdict. */
  failure?: string;
  sameAs?: Candidate | Other;
}

interface VerifyRequest<Other> {
  name: string;
  /** The name of a prompt in `verdicts/`. */
  stance: string;
  candidates: readonly Candidate[];
  /** The claims that a candidate of the batch may turn out to repeat, the likeliest first. */
  others: (batch: Candidate[]) => { claim: Other; text: string }[];
}

/** One ruling for each candidate, whatever becomes of the tasks. */
export function runVerifier<Other>(
  snapshot: Snapshot,
  ask: Ask,
  request: VerifyRequest<Other>,
): VerifyResult<Other>[] | undefined {
  function hearBatch(candidates: Candidate[]): VerifyResult<Other>[] | undefined {
    const batch = numbered("C", candidates);
    const others = numbered("K", request.others(candidates).slice(0, MAX_OTHER_CLAIMS));
    const settled = ask({
      role: "verifier",
      name: request.name,
      prefix: changeIntroduction(snapshot),
      instructions: verifierInstructions(snapshot, request.stance, batch, others),
      expected: { candidates: expectedCandidates(batch) },
      browses: true,
    });
    if (!settled) return undefined;
    if (!settled.ok && settled.tooLarge && candidates.length > 1) {
      return whenAll(halves(candidates).map(hearBatch));
    }

    const verdicts = (settled.ok ? settled.result : settled.salvage)?.verdicts ?? [];
    return [...batch].map(([id, candidate]) => {
      const verdict = verdicts.find((entry) => entry.id === id);
      if (!verdict) {
        return { candidate, failure: settled.ok ? "it gave no verdict" : settled.reason };
      }
      const twin = verdict.sameAs ?? "";
      return { candidate, verdict, sameAs: batch.get(twin) ?? others.get(twin)?.claim };
    });
  }

  return whenAll(batchByFile(request.candidates).map(hearBatch));
}

/** Claims outside the batch that share a file with it, as only those are likely duplicates. */
export function neighboursAmong(everyClaim: Candidate[]): VerifyRequest<Candidate>["others"] {
  return (batch) => {
    const files = new Set(batch.flatMap(placesOf).map(({ file }) => file));
    return everyClaim
      .filter(
        (claim) => !batch.includes(claim) && placesOf(claim).some(({ file }) => files.has(file)),
      )
      .map((claim) => ({ claim, text: claimLine(claim) }));
  };
}

const BATCH_SIZE = 8;

/** A file's candidates stay together where they fit, and small groups share a verifier. */
function batchByFile(candidates: readonly Candidate[]): Candidate[][] {
  const byFile = groupBy(candidates.toSorted(byPlace), ({ anchor }) => anchor.file);
  const batches: Candidate[][] = [];
  for (const group of [...byFile.values()].flatMap((all) => chunk(all, BATCH_SIZE))) {
    const last = batches.at(-1);
    if (last && last.length + group.length <= BATCH_SIZE) last.push(...group);
    else batches.push(group);
  }
  return batches;
}

/** Ids are local to a task, so that a candidate elsewhere never shifts this task's key. */
export function numbered<T>(letter: string, claims: readonly T[]): Map<string, T> {
  return new Map(claims.map((claim, index) => [`${letter}${index + 1}`, claim]));
}

export function expectedCandidates(byId: ReadonlyMap<string, Candidate>): Expected["candidates"] {
  return [...byId].map(([id, { anchor }]) => ({ id, file: anchor.file, line: anchor.line }));
}

const VERDICTS_BY_WEIGHT: Judged["verdict"][] = ["confirmed", "plausible", "unverified"];

/**
 * Merges the claims that verifiers gave one root cause. Both must stand: a true claim never falls
 * because it was likened to a refuted one. The best-established claim speaks for the group.
 */
function joinSameCauses(
  standing: ReadonlyMap<Candidate, Judged>,
  rulings: readonly VerifyResult[],
): Judged[] {
  const claims = [...standing.keys()];
  const groupOf = new Map(claims.map((claim) => [claim, claim]));
  for (const { candidate, sameAs } of rulings) {
    const twin =
      sameAs ??
      claims.find((claim) => claim !== candidate && isDuplicateCandidate(claim, candidate));
    const from = groupOf.get(candidate);
    const into = twin && groupOf.get(twin);
    if (!from || !into) continue;
    for (const [member, group] of groupOf) {
      if (group === from) groupOf.set(member, into);
    }
  }

  const groups = groupBy(standing, ([claim]) => groupOf.get(claim));
  return [...groups.values()].map((group) => joined(group.map(([, judged]) => judged)));
}

function joined(group: Judged[]): Judged {
  return group.toSorted(byWeight).reduce((leader, duplicate) => absorb(leader, duplicate));
}

/** From any other pass the tag raises nothing, so it must not put a lesser claim in the lead. */
function cascades({ cascade, source }: Judged): boolean {
  return cascade !== undefined && isCombined(source);
}

function byWeight(a: Judged, b: Judged): number {
  return (
    VERDICTS_BY_WEIGHT.indexOf(a.verdict) - VERDICTS_BY_WEIGHT.indexOf(b.verdict) ||
    Number(b.origin === "check") - Number(a.origin === "check") ||
    // A lens may restate a bug as a matter of design, which would rank and block as less.
    Number(isDefect(b.category)) - Number(isDefect(a.category)) ||
    Number(cascades(b)) - Number(cascades(a)) ||
    Number(Boolean(a.narrowed)) - Number(Boolean(b.narrowed)) ||
    byStrength(a, b)
  );
}
