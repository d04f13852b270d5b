// Chooses what the review at the end of `inquest init` reads.
import type { Scope } from "../../core/change.js";
import type { Invocation } from "../../core/options.js";
import { UsageError } from "../../support/errors.js";
import { listFiles } from "../commands/list-files.js";
import type { PlacedFile } from "./init.js";

const SCOPES: Scope[] = [{ kind: "auto" }, { kind: "commit", revisions: ["HEAD"] }];

/**
 * The user's current work, or else the last commit. The files that `init` placed do not count as
 * work, since a review of them alone would show nothing.
 */
export async function firstScope(
  invocation: Invocation,
  placed: PlacedFile[],
): Promise<Scope | undefined> {
  for (const scope of SCOPES) {
    const files = await listFiles({ ...invocation, scope }).catch((error: unknown) => {
      // A new repository has no last commit.
      if (scope.kind !== "commit" || !(error instanceof UsageError)) throw error;
    });
    const hasWork = files?.reviewed.some((path) => !placed.some((file) => file.path === path));
    if (hasWork) return scope;
  }
  return undefined;
}
