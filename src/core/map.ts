// The schema of the change map: facts about the changed code, gathered without a model.
import { z } from "zod";
import type { ChangedSource, PastCommit } from "./change.js";

/** The roles that a changed file can have, in the order in which files should be read. */
export const FILE_ROLES = ["boundary", "persistence", "hub", "code", "config", "test"] as const;
export type FileRole = (typeof FILE_ROLES)[number];

/** The best-ranked part of a list, and how many entries it left out. */
export interface Capped<T> {
  items: T[];
  omitted: number;
}

export function cap<T>(ranked: readonly T[], max: number): Capped<T> {
  return { items: ranked.slice(0, max), omitted: Math.max(0, ranked.length - max) };
}

function capped<T extends z.ZodType>(item: T): z.ZodType<Capped<z.infer<T>>> {
  return z.object({ items: z.array(item), omitted: z.number() });
}

const codeLocationSchema = z.object({
  file: z.string(),
  line: z.number(),
  text: z.string(),
  byName: z.boolean().optional().describe("Matched by name alone, with no resolved import"),
});
export type CodeLocation = z.infer<typeof codeLocationSchema>;

const mappedFileSchema = z.object({
  path: z.string(),
  cluster: z.string().describe("The directory that it shares with related files"),
  role: z.enum(FILE_ROLES),
  added: z.number(),
  removed: z.number(),
  symbols: z.array(z.string()),
  unparsed: z.literal(true).optional().describe("Code that was read as text; `notes` says why"),
});
export type MappedFile = z.infer<typeof mappedFileSchema>;

const symbolSchema = z.object({
  name: z.string(),
  file: z.string(),
  line: z.number(),
  change: z.enum(["added", "changed", "signature", "removed"]),
  private: z.literal(true).optional().describe("No other file can name it"),
  callers: capped(codeLocationSchema).describe("Callers and importers"),
  wiring: capped(codeLocationSchema).describe("Registrations, and other uses as a value"),
  tests: capped(z.string()),
});
export type SymbolFact = z.infer<typeof symbolSchema>;

const definitionSchema = codeLocationSchema.extend({ name: z.string(), calledFrom: z.string() });
export type Definition = z.infer<typeof definitionSchema>;

const predicateSchema = z.object({
  type: z.string(),
  values: z.array(z.string()),
  added: z.array(z.string()).describe("The values that the change adds"),
  sites: capped(codeLocationSchema.extend({ accepts: z.array(z.string()) })),
});
export type PredicateFact = z.infer<typeof predicateSchema>;

const peerSchema = z.object({ file: z.string(), peers: z.array(z.string()) });
export type PeerFact = z.infer<typeof peerSchema>;

const dependencySchema = z.object({
  ecosystem: z.string(),
  name: z.string(),
  file: z.string(),
  change: z.enum(["added", "removed", "bumped", "rescoped", "licence", "source"]),
  from: z.string().optional(),
  to: z.string().optional(),
  direct: z.boolean(),
});
export type DependencyFact = z.infer<typeof dependencySchema>;

/** An earlier commit on the lines that the change edits. */
const precedentSchema = z.object({
  file: z.string(),
  start: z.number().describe("The first of the head's lines that this commit bears on"),
  end: z.number(),
  commit: z.string(),
  date: z.string(),
  subject: z.string(),
  fixedBy: z.string().optional().describe("A fix to the same lines within 30 days"),
});
export type Precedent = z.infer<typeof precedentSchema>;

/** `partner` changed in `together` out of the `of` commits that changed `file`. */
const coChangeSchema = z.object({
  file: z.string(),
  partner: z.string(),
  together: z.number(),
  of: z.number(),
});
export type CoChange = z.infer<typeof coChangeSchema>;

const historySchema = z.object({
  precedents: capped(precedentSchema),
  coChanges: capped(coChangeSchema),
});
export type HistoryFacts = z.infer<typeof historySchema>;

/** There are no facts for an audit or in a shallow clone, and then the note says so. */
export interface History {
  facts?: HistoryFacts;
  /** What the fixes among the precedents did to their files, unmasked. It is not stored. */
  fixes?: { commit: PastCommit; source: ChangedSource }[];
  note?: string;
}

/** The facts about a change and the code around it. */
export const mapSchema = z.object({
  files: z.array(mappedFileSchema).describe("In reading order"),
  symbols: capped(symbolSchema),
  definitions: capped(definitionSchema),
  predicates: capped(predicateSchema),
  peers: capped(peerSchema),
  dependencies: capped(dependencySchema),
  history: historySchema.optional(),
  notes: z.array(z.string()).describe("Where the map is thin and why, such as a missing grammar"),
});
export type ChangeMap = z.infer<typeof mapSchema>;
