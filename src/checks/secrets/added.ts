import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource } from "../../core/change.js";
import type { Hit } from "../../core/check.js";
import { findSecrets, valueOf } from "../../secrets/detect.js";
import { notebookOutputs } from "../../secrets/notebook-outputs.js";
import { groupBy, uniqueBy } from "../../support/lists.js";
import type { Check } from "../check.js";
import { firstAddedLine, isSpecimenPath, lineCounter } from "../content/lexer.js";
import { removedSecrets } from "./removed.js";

interface Sighting {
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
  async run(subject) {
    const sources = [...subject.sources, ...(await notebookOutputs(subject))];
    const removed = await removedSecrets(subject);
    const sightings = (await Promise.all(sources.map(addedSecrets))).flat();
    if (sightings.length === 0) return removed;

    const known = await earlierValues(sources);
    const isProved = ({ certain, file, value }: Sighting): boolean =>
      certain && !isSpecimenPath(file) && !known.has(value);
    const proved = groupBy(sightings.filter(isProved), ({ file, name }) => `${file}\0${name}`);
    // Tests are full of made-up passwords. Only a vendor's own form is worth a question there.
    const isWorthAsking = ({ certain, file, value }: Sighting): boolean =>
      certain || (!isSpecimenPath(file) && !known.has(value));
    const doubtful = sightings.filter((sighting) => !isProved(sighting) && isWorthAsking(sighting));
    return [
      ...[...proved.values()].flatMap(findingFor),
      ...removed,
      ...doubtful.map((sighting) => leadFor(sighting, known.has(sighting.value))),
    ];
  },
};

async function addedSecrets(source: ChangedSource): Promise<Sighting[]> {
  const { after, path: file } = source;
  if (!after || source.added === 0) return [];
  const lineAt = lineCounter(after);
  const sightings = (await findSecrets(after)).flatMap((secret) => {
    const { name, certain, stretches } = secret;
    const first = lineAt(stretches[0].start);
    const breaks = after.slice(stretches[0].start, stretches.at(-1)?.end).split("\n").length - 1;
    const line = firstAddedLine(source, first, first + breaks);
    return line === undefined ? [] : [{ file, line, name, certain, value: valueOf(secret, after) }];
  });
  const surestFirst = sightings.sort((a, b) => Number(b.certain) - Number(a.certain));
  return uniqueBy(surestFirst, ({ line }) => line);
}

/** The secrets that the changed files held already, which the change only moves or reformats. */
async function earlierValues(sources: ChangedSource[]): Promise<Set<string>> {
  const values = new Set<string>();
  for (const { before = "" } of sources) {
    for (const secret of await findSecrets(before)) values.add(valueOf(secret, before));
  }
  return values;
}

function findingFor([first, ...others]: Sighting[]): Hit[] {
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

function leadFor({ file, line, name }: Sighting, hasMoved: boolean): Hit {
  const what = hasMoved ? "A secret that the base already had" : "What may be a real secret";
  return { kind: "lead", file, line, summary: `${what} (${name})` };
}
