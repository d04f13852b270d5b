// The sections of the full report about related code: peers, callers, history and dependencies.
import type { Capped, ChangeMap, CodeLocation } from "../../core/map.js";
import type { Report } from "../../core/report.js";
import { groupBy, unique, uniqueBy } from "../../support/lists.js";
import { dayOf, shortCommit } from "../finding-text.js";
import {
  at,
  type Block,
  code,
  type DocumentSection,
  type Line,
  list,
  omission,
  series,
  table,
} from "./blocks.js";

export function relatedCodeSections(report: Report): DocumentSection[] {
  const { map } = report;
  return [
    { title: "Peers", blocks: peerBlocks(report) },
    { title: "Impact on callers", blocks: callerBlocks(map) },
    { title: "What the new code calls", blocks: definitionBlocks(map) },
    { title: "Predicates", blocks: predicateBlocks(report) },
    { title: "Precedents", blocks: precedentBlocks(map) },
    { title: "Files that change together", blocks: coChangeBlocks(map) },
    { title: "Dependencies", blocks: dependencyBlocks(map) },
    { title: "Limits of the map", blocks: list(map.notes) },
  ];
}

function cappedTable<T>(
  header: string[],
  { items, omitted }: Capped<T>,
  rowOf: (item: T) => (Line | undefined)[],
): Block[] {
  return [...table(header, items.map(rowOf)), ...omission(omitted)];
}

function site(place: CodeLocation): Line {
  return [at(place), place.byName ? " (by name)" : ""];
}

/** Each file is named once, with all its lines. */
function sites({ items, omitted }: Capped<CodeLocation>): Line {
  const files = [...groupBy(items, ({ file }) => file)].map(([file, group]) => [
    code(`${file}:${group.map(({ line }) => line).join(",")}`),
    group.some(({ byName }) => byName) ? " (by name)" : "",
  ]);
  return series(files, omitted);
}

function peerBlocks({ map, peers }: Report): Block[] {
  const members = peers.map(({ file, peer, member, status, citation }) => [
    code(file),
    code(peer),
    code(member),
    status.replaceAll("-", " "),
    citation,
  ]);
  return [
    ...cappedTable(["New file", "Closest existing files"], map.peers, (fact) => [
      code(fact.file),
      series(fact.peers.map(code)),
    ]),
    ...table(["File", "Peer", "Member", "Status", "Citation"], members),
  ];
}

function callerBlocks({ symbols }: ChangeMap): Block[] {
  return cappedTable(["Symbol", "Change", "Callers", "Wiring", "Tests"], symbols, (symbol) => {
    const { items, omitted } = symbol.tests;
    return [
      [code(symbol.name), " at ", at(symbol)],
      symbol.change,
      symbol.callers.items.length > 0 ? sites(symbol.callers) : "none found",
      sites(symbol.wiring),
      items.length > 0 ? series(items.map(code), omitted) : "none found",
    ];
  });
}

function definitionBlocks({ definitions }: ChangeMap): Block[] {
  return cappedTable(["Name", "Defined at", "Called from"], definitions, (definition) => [
    code(definition.name),
    site(definition),
    code(definition.calledFrom),
  ]);
}

function predicateBlocks({ map, predicates }: Report): Block[] {
  const mapped = map.predicates.items.flatMap((fact) =>
    fact.sites.items.map((place) => [
      code(fact.type),
      site(place),
      series(place.accepts.map(code)),
      series(fact.added.filter((value) => !place.accepts.includes(value)).map(code)),
      "the map",
    ]),
  );
  const traced = predicates.map((row) => [
    code(row.type),
    code(row.site),
    series(row.accepts.map(code)),
    undefined,
    "a finder",
  ]);
  return [
    ...table(["Type", "Site", "Accepts", "New and not accepted", "From"], [...mapped, ...traced]),
    ...omission(map.predicates.omitted),
  ];
}

/** One row for each commit, however many of the changed lines it wrote. */
function precedentBlocks({ history }: ChangeMap): Block[] {
  if (!history) return [];
  const { items, omitted } = history.precedents;
  const byCommit = groupBy(items, ({ commit }) => commit);
  const rows = uniqueBy(items, ({ commit }) => commit).map(({ commit, date, subject }) => {
    const group = byCommit.get(commit) ?? [];
    const lines = group.map(({ file, start, end }) => `${file}:${unique([start, end]).join("-")}`);
    const fixes = unique(group.flatMap(({ fixedBy }) => fixedBy ?? []));
    return [
      code(shortCommit(commit)),
      dayOf(date),
      subject,
      series(lines.map(code)),
      series(fixes.map(shortCommit).map(code)),
    ];
  });
  const header = ["Commit", "Date", "Subject", "Lines", "Fixed soon after by"];
  return [...table(header, rows), ...omission(omitted)];
}

function coChangeBlocks({ history }: ChangeMap): Block[] {
  if (!history) return [];
  return cappedTable(["File", "Partner", "Commits together"], history.coChanges, (pair) => [
    code(pair.file),
    code(pair.partner),
    `${pair.together} of ${pair.of}`,
  ]);
}

function dependencyBlocks({ dependencies }: ChangeMap): Block[] {
  return cappedTable(["Package", "Change", "From", "To", "Declared in"], dependencies, (fact) => [
    [code(fact.name), ` (${fact.ecosystem}${fact.direct ? "" : ", indirect"})`],
    fact.change,
    fact.from && code(fact.from),
    fact.to && code(fact.to),
    code(fact.file),
  ]);
}
