import { posix } from "node:path";
import { unique } from "../../../core/lists.js";
import { isTestPath } from "../../../core/path-kinds.js";
import { languageOf } from "../../syntax/languages/index.js";
import { hasWord, isDistinctive } from "../../syntax/words.js";
import { importWordOf, isGone } from "./importers.js";
import { type Inquiry, ranked } from "./inquiry.js";
import { canName } from "./mentions.js";
import type { Wanted } from "./wanted.js";

/** The files that are parsed for one name, and for all names together. */
const URGENT = { each: 150, all: 600 };
const SAMPLE = { each: 4, all: 40 };
/** A plain word in more files than this means many things, and counts only near its declaration. */
const COMMON_IN_FILES = 30;

export type Importers = Map<string, string[]>;

export interface Candidates {
  paths: string[];
  /** Urgent names that have users which were not read. */
  cut: string[];
}

/** The files that may use a name, likeliest first. */
export function filesWith(wanted: Wanted, importers: Importers, inquiry: Inquiry): string[] {
  const { word, owner, file } = wanted;
  const { mentions, changes } = inquiry;
  const hits = [...mentions.byFile(word).keys()].filter((path) => canName(path, word, file));
  const oldFile = changes.get(file)?.source.oldPath ?? file;
  const importing = new Set(importers.get(file));
  const naming = mentions.byFile(owner ?? importWordOf(oldFile));
  const nearness = (path: string): number =>
    Number(importing.has(path)) * 2 +
    Number(naming.has(path)) +
    Number(posix.dirname(path) === posix.dirname(oldFile));

  const isCommon = hits.length > COMMON_IN_FILES && !isDistinctive(word);
  const likely = hits.filter((path) => !isCommon || nearness(path) > 0);
  return ranked(likely, (path) => nearness(path) - Number(isTestPath(path)) / 2);
}

/** Chooses the files to parse: all that may be broken, within limits, and a sample of the rest. */
export async function candidatesFor(
  wanted: Wanted[],
  importers: Importers,
  inquiry: Inquiry,
): Promise<Candidates> {
  const lists = await Promise.all(
    wanted.map(async (each) => {
      const paths = each.nearOnly
        ? await importersWith(each, importers, inquiry)
        : filesWith(each, importers, inquiry);
      return { ...each, paths: paths.filter((path) => languageOf(path)) };
    }),
  );
  const moved = inquiry.subject.sources.filter(isGone).map(({ path }) => ({
    word: path,
    paths: [path, ...(importers.get(path) ?? [])],
  }));

  const pressing = [...moved, ...lists.filter((each) => each.urgent)];
  const urgent = inTurn(pressing, URGENT);
  const sample = inTurn(
    lists.filter((each) => !each.urgent),
    SAMPLE,
  );
  const chosen = new Set([...wanted.map((each) => each.file), ...urgent, ...sample]);
  const cut = pressing.filter(({ paths }) => paths.some((path) => !chosen.has(path)));
  return { paths: [...chosen], cut: unique(cut.map((each) => each.word)) };
}

async function importersWith(
  { word, file, urgent }: Wanted,
  importers: Importers,
  { codebases }: Inquiry,
): Promise<string[]> {
  const paths = importers.get(file) ?? [];
  // A default import may take any name.
  if (word === "default") return paths;
  const texts = urgent ? await Promise.all(paths.map(codebases.new.read)) : [];
  return paths.filter((_, at) => hasWord(texts[at] ?? "", word));
}

/** Takes one path from each list in turn, so that no name uses up the others' share. */
function inTurn(lists: { paths: string[] }[], most: { each: number; all: number }): string[] {
  const chosen = new Set<string>();
  for (let turn = 0; turn < most.each && chosen.size < most.all; turn += 1) {
    for (const path of lists.flatMap(({ paths }) => paths[turn] ?? [])) chosen.add(path);
  }
  return [...chosen].slice(0, most.all);
}
