import type { CheckRun, CheckStatus, Hit, LeadHit, Position } from "../../core/check.js";
import { messageOf } from "../../core/errors.js";
import { groupBy, sumOf, uniqueBy } from "../../core/lists.js";
import { count } from "../../core/text.js";
import type { Subject } from "../subject.js";
import type { Check, Outcome } from "./check.js";

/** Each lead costs a finder's attention, so a check that has many to give gives its first few. */
const MOST_LEADS = 8;
const MOST_OTHER_PLACES = 24;

/** Gives one result for each check, in order. It rejects only when the review is aborted. */
export async function runChecks<Context extends Subject>(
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

async function resultOf<Context extends Subject>(
  check: Check<Context>,
  context: Context,
): Promise<Result> {
  try {
    context.signal?.throwIfAborted();
    const reason = check.skip?.(context);
    if (reason !== undefined) return { status: "not-run", detail: reason, hits: [] };
    const outcome = await check.run(context);
    return condense(Array.isArray(outcome) ? { hits: outcome } : outcome);
  } catch (error) {
    context.signal?.throwIfAborted();
    return { status: "error", detail: messageOf(error), hits: [] };
  }
}

function condense({ hits, status = statusOf(hits), detail }: Outcome): Result {
  const findings = hits.filter((hit) => hit.kind === "finding");
  const leads = foldLeads(hits.filter((hit) => hit.kind === "lead"));
  const kept = [...findings, ...leads.slice(0, MOST_LEADS)].map((hit) => ({
    ...hit,
    also: hit.also?.slice(0, MOST_OTHER_PLACES),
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

/** Repeats in one file become one lead. If that leaves too many, so do repeats across files. */
function foldLeads(leads: LeadHit[]): LeadHit[] {
  const byFile = foldBy(leads, (lead) => `${lead.file}\0${lead.summary}`);
  return byFile.length <= MOST_LEADS ? byFile : foldBy(byFile, (lead) => lead.summary);
}

function foldBy(leads: LeadHit[], keyOf: (lead: LeadHit) => string): LeadHit[] {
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
