// The part of SEC-01 that finds a secret which one commit added and a later one removed.
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { InterimFile } from "../../core/change.js";
import type { Hit } from "../../core/check.js";
import { findSecrets, partsOfSecret } from "../../secrets/detect.js";
import { isSecretFile } from "../../secrets/secret-files.js";
import { groupBy, unique } from "../../support/lists.js";
import { listSome } from "../../support/text.js";
import type { CheckOutcome } from "../check.js";
import { isTestOrSamplePath } from "../content/lexer.js";
import { isRealCredential } from "./secret-files.js";
import { credentialsIn } from "./text-files.js";

interface Removed extends Pick<InterimFile, "commit" | "path"> {
  name: string;
}

/** Returns one finding for each commit that first wrote such a secret. */
export async function removedSecrets(input: AnalysisInput): Promise<CheckOutcome> {
  const removed = new Map<string, Removed>();
  const unread = new Set<string>();
  for await (const { commit, path, text, knownTexts } of input.readInterimFiles()) {
    if (text === undefined) unread.add(path);
    for (const { name, parts } of await blockingSecrets(path, text ?? "")) {
      const value = parts.join("");
      if (removed.has(value)) continue;
      const holds = (other = ""): boolean => parts.every((part) => other.includes(part));
      // A secret in the base did not come from this change, and one in the head is already
      // reported. A merge answers only for a secret that no parent has.
      const isKnown =
        knownTexts.some(holds) ||
        input.sources.some(({ before, after }) => holds(before) || holds(after));
      if (!isKnown) removed.set(value, { commit, path, name });
    }
  }
  const byCommit = groupBy([...removed.values()], ({ commit }) => commit.slice(0, 7));
  const detail = `An earlier version of ${listSome([...unread])} is too large to search`;
  return { hits: [...byCommit].map(findingFor), ...(unread.size > 0 && { detail }) };
}

/**
 * Returns only secrets that would block in the head, as no finder can judge a lead on a line that
 * is gone.
 */
async function blockingSecrets(
  path: string,
  text: string,
): Promise<{ name: string; parts: string[] }[]> {
  if (isTestOrSamplePath(path)) return [];
  if (isSecretFile(path)) {
    return (await credentialsIn(text, [path]))
      .filter((credential) => isRealCredential(credential, path))
      .map(({ name, value, parts = [value] }) => ({ name, parts }));
  }
  return (await findSecrets(text))
    .filter(({ certain }) => certain)
    .map((secret) => ({ name: secret.name, parts: partsOfSecret(secret, text) }));
}

function findingFor([commit, secrets]: [string, Removed[]]): Hit {
  const what = listSome(unique(secrets.map(({ name, path }) => `${name} in ${path}`)));
  return {
    kind: "finding",
    file: `(commit ${commit})`,
    line: 1,
    summary: `A secret was removed again, but stays in the history (${what})`,
    severity: "critical",
    why: `Commit ${commit} wrote the value. Removing it later does not take it out of that commit.`,
    impact: "Anyone who can fetch the branch can read it from the history and use it.",
    fix: "Rewrite the branch so that no commit holds it. If it was ever pushed, revoke it.",
  };
}
