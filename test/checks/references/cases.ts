import { beforeAll, expect, test } from "vitest";
import { reviewIn } from "../../support/inquest.js";
import type { Report } from "../../support/internals.js";
import { createRepository, type Files } from "../../support/repository.js";

/**
 * One small project. A file is its text, or its text before and after the change. A line that must
 * be reported ends in a comment: `FINDING` or `LEAD`. No other line may be reported.
 */
export type Case = Record<string, string | [string | null, string | null]>;

const MARK = /(?:\/\/|#) (FINDING|LEAD)$/;
/** A check gives at most eight leads in one review. */
const MAX_LEADS = 8;

/** Each case gets a folder of its own, and `§` becomes its number, so that no names collide. */
function filesOf(files: Case, number: number, side: 0 | 1): Files {
  const entries = Object.entries(files).flatMap(([path, content]) => {
    const text = typeof content === "string" ? content : content[side];
    const placed = `case${number}/${path}`.replaceAll("§", `${number}`);
    if (text === null) return side === 0 ? [] : [[placed, null]];
    // The last line tells each file from the others, or git would pair them up as renames.
    const isJson = path.endsWith(".json") || path.endsWith("go.mod");
    const tail = isJson ? "" : `${/\.py$|\.rb$|ignore$/.test(path) ? "#" : "//"} ${number}\n`;
    return [[placed, `${text.replaceAll("§", `${number}`)}\n${tail}`]];
  });
  return Object.fromEntries(entries);
}

function marksIn(files: Files) {
  return Object.entries(files).flatMap(([path, text]) =>
    String(text)
      .split("\n")
      .flatMap(
        (line, at) =>
          MARK.exec(line)
            ?.slice(1)
            .map((mark) => `${mark} ${path}:${at + 1}`) ?? [],
      ),
  );
}

function hitsIn({ findings, leads }: Report, check: string) {
  return [
    ...findings
      .filter((each) => each.source === check)
      .map((each) => `FINDING ${each.file}:${each.line}`),
    ...leads.filter((each) => each.check === check).map((each) => `LEAD ${each.file}:${each.line}`),
  ];
}

interface Row {
  title: string;
  number: number;
  sides: Files[];
  expected: string[];
}

/** As few groups as the limit on leads allows, with room in each for one that is not expected. */
function groupsOf(rows: Row[]) {
  const leadsIn = (group: Row[]) =>
    group.flatMap((row) => row.expected).filter((mark) => mark.startsWith("LEAD")).length;
  const groups: Row[][] = [[]];
  for (const row of rows) {
    if (leadsIn([...groups.at(-1)!, row]) >= MAX_LEADS) groups.push([]);
    groups.at(-1)!.push(row);
  }
  return groups;
}

async function reviewAsOneCommit(rows: Row[]) {
  const commits = [0, 1].map((side) => Object.assign({}, ...rows.map((row) => row.sides[side])));
  const scope = { kind: "commit" as const, revisions: ["HEAD"] };
  const report = await reviewIn(createRepository(...commits), { scope });
  expect(report.checks.filter((each) => each.status === "error")).toEqual([]);
  return report;
}

/** Reviews many cases at once, and makes a test of each. */
export function testCases(check: string, cases: Record<string, Case>) {
  const rows = Object.entries(cases).map(([title, files], number): Row => {
    const sides = [filesOf(files, number, 0), filesOf(files, number, 1)];
    return { title, number, sides, expected: marksIn(sides[1]!) };
  });
  const hits: string[] = [];

  beforeAll(async () => {
    for (const group of groupsOf(rows)) hits.push(...hitsIn(await reviewAsOneCommit(group), check));
  });

  test.for(rows)("$title", ({ number, expected }) => {
    const own = hits.filter((hit) => hit.includes(` case${number}/`));
    expect(own.toSorted()).toEqual(expected.toSorted());
  });
}
