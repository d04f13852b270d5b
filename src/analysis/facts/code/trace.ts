import { unique } from "../../../core/lists.js";
import { candidatesFor, type Importers } from "./candidates.js";
import { importersOf, importersWithin, importWordOf } from "./importers.js";
import { type Inquiry, inBatches } from "./inquiry.js";
import { type Reference, referencesIn, renamedExports } from "./references.js";
import type { Wanted } from "./wanted.js";

export interface Trace {
  references: Reference[];
  importers: Importers;
  /** The files that were parsed for references. */
  read: Set<string>;
  /** Names whose users may be broken and were not all read. */
  cut: string[];
}

/** Finds the references to the wanted names, which have been searched for already. */
export async function trace(wanted: Wanted[], inquiry: Inquiry): Promise<Trace> {
  const importers = await allImporters(inquiry);
  const direct = await referencesTo(wanted, importers, inquiry);

  const urgent = new Set(wanted.filter((each) => each.urgent).map((each) => each.word));
  const renamed = [...renamedExports(direct.references, urgent)];
  if (renamed.length === 0) return direct;

  // A re-export under another name hides its users from the first search.
  const aliases = renamed.map(([word, file]) => ({ word, file, urgent: true }));
  await inquiry.mentions.search(aliases.map(({ word }) => word));
  return referencesTo([...aliases, ...wanted], importers, inquiry);
}

async function allImporters(inquiry: Inquiry): Promise<Importers> {
  const { sources, signal } = inquiry.subject;
  const within = await importersWithin(inquiry);
  const entries = await inBatches(sources, signal, async (source): Promise<[string, string[]]> => {
    const outside = source.status === "added" ? [] : await importersOf(source, inquiry);
    return [source.path, unique([...outside, ...(within.get(source.path) ?? [])])];
  });
  return new Map(entries);
}

async function referencesTo(
  wanted: Wanted[],
  importers: Importers,
  inquiry: Inquiry,
): Promise<Trace> {
  const { sources, signal } = inquiry.subject;
  const { paths, cut } = await candidatesFor(wanted, importers, inquiry);
  const existing = sources.filter((source) => source.status !== "added");
  const sought = {
    words: new Set(wanted.map((each) => each.word)),
    importWords: new Set(existing.map((source) => importWordOf(source.oldPath ?? source.path))),
  };
  const lists = await inBatches(paths, signal, (path) => referencesIn(path, sought, inquiry));
  const units = await Promise.all(paths.map((path) => inquiry.codebases.new.unit(path)));
  const read = new Set(units.flatMap((unit) => (unit && !unit.isPlain ? unit.path : [])));
  return { references: lists.flat(), importers, read, cut };
}
