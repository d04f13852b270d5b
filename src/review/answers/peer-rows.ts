// Checks that each gap in a finder's table of peers is either reported or explained.
import type { FinderResult } from "../../core/task.js";
import { lowerCaseWords } from "../../support/text.js";

/** A finding answers for the rows whose member it names, or else for one row of its file. */
export function unexplainedPeerErrors({ peers = [], claims }: FinderResult): string[] {
  const spare = new Set(claims);
  const unnamed = peers
    .filter(({ status }) => status === "missing" || status === "diverged")
    .filter(({ reason, citation }) => !reason?.trim() && !citation?.trim())
    .filter(({ member }) => {
      const naming = claims.filter(({ summary, why, impact, fix }) =>
        spaced(`${summary} ${why} ${impact} ${fix}`).includes(spaced(member)),
      );
      for (const claim of naming) spare.delete(claim);
      return naming.length === 0;
    });
  return unnamed.flatMap(({ file, member, status }) => {
    const claim = [...spare].find(
      ({ invariant, anchor, also }) =>
        invariant && [anchor, ...also].some((place) => place.file === file),
    );
    if (claim && spare.delete(claim)) return [];
    return [`peers: ${member} is ${status} in ${file}. Name it in a finding, or give a "reason"`];
  });
}

function spaced(text: string): string {
  return ` ${lowerCaseWords(text).join(" ")} `;
}
