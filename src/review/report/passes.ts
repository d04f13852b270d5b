import { groupBy, sumOf } from "../../core/lists.js";
import type { PassRow } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { AnchoredClaim } from "../../core/task.js";
import { count } from "../../core/text.js";
import type { Pass } from "../find/pass.js";
import type { Proceedings } from "../proceedings.js";

/** One row for each finder over all its shards, and one for each angle that was not sent. */
export function passRows({ rereview }: Snapshot, { passes, plan }: Proceedings): PassRow[] {
  const sent = [...groupBy(passes, ({ name }) => name)].map(([name, group]) =>
    sentRow(name, group),
  );
  const idle = plan.notSent.map(
    (entry): PassRow => ({ ...entry, status: "not-sent", candidates: 0 }),
  );
  if (!rereview?.carriedFiles.length) return [...sent, ...idle];
  const reason = `${count(rereview.carriedFiles.length, "file")} unchanged since an earlier complete run`;
  return [...sent, ...idle, { name: "earlier passes", status: "carried", reason, candidates: 0 }];
}

function sentRow(name: string, passes: Pass[]): PassRow {
  const candidates = sumOf(passes, candidatesOf);
  const failed = passes.find(({ failure }) => failure);
  if (failed) return { name, status: "failed", reason: failed.failure, candidates };
  const capped = passes.find((pass) => candidatesOf(pass) - dutiesOf(pass) >= pass.cap);
  const reason = capped && `It reached its cap of ${capped.cap}, so there may be more`;
  return { name, status: "answered", reason, candidates };
}

function candidatesOf({ result }: Pass): number {
  return result ? result.claims.length + result.dropped.length : 0;
}

/** What answers a rule or a lead does not count against the cap. */
function dutiesOf({ result, rules, leads }: Pass): number {
  const isDuty = ({ rule, lead }: AnchoredClaim): boolean =>
    rules.some(({ id }) => id === rule) || leads.some(({ id }) => id === lead);
  return result?.claims.filter(isDuty).length ?? 0;
}
