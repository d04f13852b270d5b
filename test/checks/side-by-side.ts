import { reviewIn } from "../support/inquest.js";
import { createRepository, type Files } from "../support/repository.js";

/** Files at the base, and what the change writes over them. */
export interface Case {
  before: Files;
  after: Files;
}

function inFolders(cases: Case[], side: keyof Case): Files {
  return Object.fromEntries(
    cases.flatMap((each, index) =>
      Object.entries(each[side]).map(([path, text]) => [`case${index}/${path}`, text]),
    ),
  );
}

/** Reviews many cases as one change, each in a folder of its own, and sorts out what came of each. */
export async function reviewCases(cases: Case[]) {
  const repository = createRepository(inFolders(cases, "before"), inFolders(cases, "after"));
  const report = await reviewIn(repository, { scope: { kind: "commit", revisions: ["HEAD"] } });
  const of = <T extends { file: string }>(index: number, items: T[]) =>
    items
      .filter(({ file }) => file.startsWith(`case${index}/`))
      .map((item) => ({ ...item, file: item.file.slice(`case${index}/`.length) }));
  return {
    report,
    findings: (index: number, check: string) =>
      of(index, report.findings).filter(({ source }) => source === check),
    leads: (index: number, id: string) =>
      of(index, report.leads).filter(({ check }) => check === id),
    changes: (index: number) => of(index, report.map.dependencies.items),
  };
}

export type Reviewed = Awaited<ReturnType<typeof reviewCases>>;

export const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;
