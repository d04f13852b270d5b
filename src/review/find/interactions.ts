import { unique } from "../../core/lists.js";
import type { Shard, Snapshot } from "../../core/snapshot.js";
import type { Ask } from "../../core/task.js";
import { paragraphs } from "../../core/text.js";
import { fence } from "../brief/fence.js";
import { claimLine } from "../brief/finder.js";
import { prompt } from "../brief/prompt.js";
import {
  byStrength,
  type Candidate,
  type Judged,
  membersOf,
  type Objection,
  placesOf,
  type Screened,
  sift,
} from "../candidate.js";
import { followUp } from "../plan/assignment.js";
import { hasFollowUp, LEVEL_PLANS } from "../plan/levels.js";
import { homeOf } from "../plan/shard-facts.js";
import { INTERACTIONS } from "../sources.js";
import { expectedCandidates, numbered } from "../verify/batches.js";
import { type Pass, runFinders } from "./pass.js";

const FEWEST_CANDIDATES = 4;
const MOST_CANDIDATES = 40;

/** Opens with two or more files and four or more candidates. */
export function findInteractions(
  snapshot: Snapshot,
  ask: Ask,
  shards: Shard[],
  candidates: Candidate[],
): Pass[] | undefined {
  const { level } = snapshot.settings;
  const isOpen = snapshot.fileSet.reviewed.length >= 2 && candidates.length >= FEWEST_CANDIDATES;
  if (!hasFollowUp(level, INTERACTIONS) || !isOpen) return [];

  const parts = partsOnOffer(candidates);
  const shard = shards[homeOf(shards, [...parts.values()].flatMap(placesOf))];
  if (!shard) return [];
  const list = [...parts].map(([id, part]) => `[${id}] ${claimLine(part)}\n  ${part.impact}`);
  const job = paragraphs(
    prompt(snapshot, "passes/interactions"),
    fence("suspected faults", list.join("\n")),
  );
  const assignment = followUp(INTERACTIONS, shard, job, LEVEL_PLANS[level].cap);
  return runFinders(snapshot, ask, [{ ...assignment, candidates: expectedCandidates(parts) }]);
}

/** An interaction falls, with no verifier, unless it spans two files and two of its parts stand. */
export function keepSupported(
  late: Candidate[],
  offered: Candidate[],
  standing: Judged[],
): Screened {
  const parts = partsOnOffer(offered);
  const survivorOf = (id: string): Judged | undefined => {
    const anchor = parts.get(id)?.anchor;
    return standing.find((judged) => membersOf(judged).some((member) => member.anchor === anchor));
  };

  return sift(late, (candidate): Objection | undefined => {
    if (candidate.source !== INTERACTIONS) return undefined;
    if (new Set(placesOf(candidate).map(({ file }) => file)).size < 2) {
      return { by: "contract", reason: "An interaction needs quoted facts in two files" };
    }
    const named = unique(candidate.parts ?? []).filter((id) => parts.has(id));
    if (named.length < 2) {
      return { by: "contract", reason: "An interaction needs two candidates' ids in `parts`" };
    }
    const survivors = new Set(named.map(survivorOf).filter(Boolean));
    if (survivors.size >= 2) return undefined;
    return { by: "verifier", reason: "Fewer than two of its parts survived" };
  });
}

function partsOnOffer(candidates: Candidate[]): Map<string, Candidate> {
  return numbered("C", candidates.toSorted(byStrength).slice(0, MOST_CANDIDATES));
}
