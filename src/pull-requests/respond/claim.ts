// Makes sure that of several jobs on one pull request, only one answers each comment.
import { randomUUID } from "node:crypto";
import { createOnce } from "../create-once.js";
import { unlessDenied } from "../forges/client.js";
import type { Forge } from "../forges/forge.js";
import { type ClaimData, claimMarker, readClaimMarker } from "../markers.js";
import { type Access, type PublishedState, readPublishedState } from "../state.js";

/** A job that was killed leaves its claim behind. After this long, another job takes over. */
const MAX_CLAIM_AGE_MS = 60 * 60 * 1000;

type Claim = ClaimData & { id: string };

/** Whether a job that is still running has claimed a comment. */
export function isClaimed(published: PublishedState, comment: string): boolean {
  return holderOf(comment, claimsIn(published)) !== undefined;
}

/**
 * Runs `work` on those of the comments that this job wins. Runners share nothing but the forge, and
 * no forge has locks, so each job posts a notice that names its comments, and the earliest notice
 * wins. `forge` must not be bound to an abort signal, so that a cancelled job can remove its notice.
 */
export async function withClaim(
  forge: Forge,
  access: Access,
  comments: string[],
  work: (won: string[]) => Promise<void>,
): Promise<void> {
  const job = randomUUID();
  const body = `${claimMarker({ job, time: Date.now(), comments })}Inquest is working on a reply.`;
  const arrived = (published: PublishedState): boolean =>
    claimsIn(published).some((claim) => claim.job === job);
  await createOnce(forge, () => forge.addComment(body), arrived);
  const readClaims = async (): Promise<Claim[]> =>
    claimsIn(await readPublishedState(forge, access));
  const release = async (claims: Claim[]): Promise<void> => {
    for (const claim of claims) {
      if (claim.job === job || hasExpired(claim)) await unlessDenied(forge.deleteComment(claim.id));
    }
  };
  const claims = await readClaims().catch(async (error: unknown) => {
    // A notice that is left behind holds its comments for an hour, so a failed read is repeated.
    await readClaims()
      .then(release)
      .catch(() => undefined);
    throw error;
  });
  try {
    await work(commentsWonBy(job, claims));
  } finally {
    await release(claims);
  }
}

function claimsIn({ comments, self }: PublishedState): Claim[] {
  return comments
    .filter(({ author }) => author.id === self)
    .flatMap(({ id, body }) => {
      const data = readClaimMarker(body);
      return data ? [{ ...data, id }] : [];
    })
    .sort((a, b) => Number(a.id) - Number(b.id));
}

function commentsWonBy(job: string, claims: Claim[]): string[] {
  const wanted = claims.find((claim) => claim.job === job)?.comments ?? [];
  return wanted.filter((comment) => holderOf(comment, claims)?.job === job);
}

function holderOf(comment: string, claims: Claim[]): Claim | undefined {
  return claims.find((claim) => !hasExpired(claim) && claim.comments.includes(comment));
}

function hasExpired({ time }: Claim): boolean {
  return Date.now() - time > MAX_CLAIM_AGE_MS;
}
