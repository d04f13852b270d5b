// SEC-01: finds secrets that the change writes into a file.
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource } from "../../core/change.js";
import type { Hit } from "../../core/check.js";
import { findSecrets, valueOf } from "../../secrets/detect.js";
import { notebookOutputs } from "../../secrets/notebook-outputs.js";
import { groupBy, uniqueBy } from "../../support/lists.js";
import type { Check } from "../check.js";
import { firstAddedLine, lineCounter } from "../content/changed-text.js";
import { isTestOrSamplePath } from "../content/lexer.js";
import { removedSecrets } from "./removed.js";

interface AddedSecret {
  file: string;
  line: number;
  name: string;
  certain: boolean;
  value: string;
}

export const secrets: Check<AnalysisInput> = {
  id: "SEC-01",
  title: "Secrets",
  owner: "security",
  category: "security",
  async run(input) {
    const sources = [...input.sources, ...(await notebookOutputs(input))];
    const { hits: removed, detail } = await removedSecrets(input);
    const bySource = await Promise.all(sources.map(addedSecrets));
    if (bySource.every(({ length }) => length === 0)) return { hits: removed, detail };

    const known = await earlierValues(sources);
    const isProved = ({ certain, file, value }: AddedSecret): boolean =>
      certain && !isTestOrSamplePath(file) && !known.has(value);
    // Tests are full of made-up passwords, so only a vendor's token format is a lead there.
    const isWorthALead = ({ certain, file, value }: AddedSecret): boolean =>
      certain || (!isTestOrSamplePath(file) && !known.has(value));
    // A line is reported once, so an old secret must not take the place of a new one beside it.
    const rankOf = ({ certain, value }: AddedSecret): number =>
      known.has(value) ? 0 : 1 + Number(certain);
    const candidates = bySource.flatMap((found) => {
      const worstFirst = found.filter(isWorthALead).sort((a, b) => rankOf(b) - rankOf(a));
      return uniqueBy(worstFirst, ({ line }) => line);
    });
    const proved = groupBy(candidates.filter(isProved), ({ file, name }) => `${file}\0${name}`);
    const doubtful = candidates.filter((candidate) => !isProved(candidate));
    const hits = [
      ...[...proved.values()].flatMap(findingFor),
      ...removed,
      ...doubtful.map((candidate) => leadFor(candidate, known.has(candidate.value))),
    ];
    return { hits, detail };
  },
};

async function addedSecrets(source: ChangedSource): Promise<AddedSecret[]> {
  const { after, path: file } = source;
  if (!after || source.added === 0) return [];
  const lineAt = lineCounter(after);
  return (await findSecrets(after)).flatMap((secret) => {
    const { name, certain, ranges } = secret;
    const first = lineAt(ranges[0].start);
    const breaks = after.slice(ranges[0].start, ranges.at(-1)?.end).split("\n").length - 1;
    const line = firstAddedLine(source, first, first + breaks);
    return line === undefined ? [] : [{ file, line, name, certain, value: valueOf(secret, after) }];
  });
}

/**
 * Returns the secrets that the changed files already held, which the change can only have moved.
 */
async function earlierValues(sources: ChangedSource[]): Promise<Set<string>> {
  const values = new Set<string>();
  for (const { before = "" } of sources) {
    for (const secret of await findSecrets(before)) values.add(valueOf(secret, before));
  }
  return values;
}

function findingFor([first, ...others]: AddedSecret[]): Hit[] {
  if (!first) return [];
  return [
    {
      kind: "finding",
      file: first.file,
      line: first.line,
      also: others.map(({ file, line }) => ({ file, line })),
      summary: `A secret is written into the file (${first.name})`,
      severity: "critical",
      why: "The value has the form of a real credential, and is not a placeholder.",
      impact: "Anyone who can read the repository or its history can use it.",
      fix: "Read it from the environment or a secret store. If it was ever pushed, revoke it.",
    },
  ];
}

function leadFor({ file, line, name }: AddedSecret, hasMoved: boolean): Hit {
  const what = hasMoved ? "A secret that the base already had" : "What may be a real secret";
  return { kind: "lead", file, line, summary: `${what} (${name})` };
}
