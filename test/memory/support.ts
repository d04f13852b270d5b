import { readFileSync } from "node:fs";
import { join } from "node:path";
import { finderAnswer, verifierAnswer } from "../support/answers.js";
import { reviewIn } from "../support/inquest.js";
import { openStored, triage, type TriageOptions } from "../support/internals.js";
import { startModelServer } from "../support/model-server.js";
import type { TestRepository } from "../support/repository.js";

type Claims = Record<string, unknown>[];

/** Reviews of one repository, in each of which the one finder of level `low` says what it is given. */
export async function reviewer(repository: TestRepository) {
  let claims: Claims = [];
  /** The fields of each verdict of the verifier that compares findings with dismissals. */
  const comparer = { says: {} };
  const server = await startModelServer((asked) => {
    if (asked.name === "dismissals") return verifierAnswer(asked, () => comparer.says);
    return asked.name === "all-angles" ? finderAnswer(asked, claims) : undefined;
  });
  const { cwd, env } = repository;
  return {
    server,
    comparer,
    review: (found: Claims, options = {}) => {
      claims = found;
      server.requests.length = 0;
      return reviewIn(repository, { ...server.options, level: "low", ...options });
    },
    /** What the last review's finder was told. */
    brief: () => server.requests.find(({ name }) => name === "all-angles")?.brief,
    decide: (finding: string, decision: TriageOptions["decision"], reason?: string, run?: string) =>
      triage({ cwd, env }, { finding, decision, reason, run }),
    stored: async () => (await openStored({ cwd, env })).report!,
  };
}

export const OWN_LOG = ".git/inquest/memory/log.jsonl";

export function logLines({ cwd }: TestRepository, path = OWN_LOG) {
  const lines = readFileSync(join(cwd, path), "utf8").split("\n").filter(Boolean);
  return lines.map((line) => JSON.parse(line));
}

/** A line of a log, as another machine might have written it. */
export function logLine(fields: Record<string, unknown>) {
  const entry = {
    format: 1,
    file: "src/cart.js",
    fingerprint: "0000000000000001",
    date: "2020-01-01T00:00:00.000Z",
    event: "found",
    slug: "off-by-one",
    line: 1,
    summary: "An old fault",
    category: "correctness",
    codeHash: "0",
    run: "20200101-000000-0000000",
    head: "0",
    ...fields,
  };
  return `${JSON.stringify(entry)}\n`;
}
