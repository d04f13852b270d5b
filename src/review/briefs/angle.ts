// Writes the part of a finder's brief that describes one angle, lens or audit dimension.
import type { Dimension } from "../../core/config.js";
import { fileTypeOf, PITFALL_PROMPTS } from "../../core/file-types.js";
import type { Shard, Snapshot } from "../../core/snapshot.js";
import type { Angle } from "../../core/vocabulary.js";
import { paragraphs } from "../../support/text.js";
import { hasRole, pathsOf } from "../plan/shard-facts.js";
import { historyText } from "./context.js";
import { fence, prompt } from "./text.js";

export const LENSES: readonly Angle[] = [
  "reuse",
  "simplification",
  "efficiency",
  "design",
  "conventions",
];

/** `--debt` multiplies the size thresholds by this factor. */
const DEBT_THRESHOLD_FACTOR = 0.75;

type Addition = (snapshot: Snapshot, shard: Shard) => string | false | undefined;

/** Extra text for an angle, which is added only when the change makes it relevant. */
const ADDITIONS: Partial<Record<Angle, Addition>> = {
  "cross-file": (snapshot) =>
    snapshot.map.predicates.items.length > 0 && prompt(snapshot, "surfaces/variants"),
  security: (snapshot, shard) =>
    hasRole(snapshot, shard, "boundary") && prompt(snapshot, "surfaces/boundary"),
  state: (snapshot, shard) =>
    pathsOf(shard).some((path) => /migrat/i.test(path)) && prompt(snapshot, "surfaces/migrations"),
  spec: ({ spec }) => spec && fence("the spec", spec.text),
  history: (snapshot, shard) => fence("history", historyText(snapshot, shard)),
  pitfalls: pitfallsText,
  design: sizeText,
};

export function angleText(snapshot: Snapshot, shard: Shard, angle: Angle): string {
  const folder = LENSES.includes(angle) ? "lenses" : "angles";
  return paragraphs(prompt(snapshot, `${folder}/${angle}`), ADDITIONS[angle]?.(snapshot, shard));
}

export function dimensionText({ name, owns, leaves }: Dimension): string {
  const limits = leaves ? ` It leaves to others: ${leaves}.` : "";
  return `The dimension "${name}" covers: ${owns}.${limits}`;
}

function pitfallsText(snapshot: Snapshot, shard: Shard): string {
  const types = pathsOf(shard).map((path) => fileTypeOf(/\.(\w+)$/.exec(path)?.[1] ?? ""));
  const names = PITFALL_PROMPTS.filter((name) => types.some((type) => type?.pitfalls === name));
  return names.map((name) => prompt(snapshot, `pitfalls/${name}`)).join("\n");
}

function sizeText({ config, settings }: Snapshot): string {
  const scaled = (lines: number): number =>
    Math.round(lines * (settings.debt ? DEBT_THRESHOLD_FACTOR : 1));
  const { fileLines, functionLines } = config.thresholds;
  return `Size alone counts only past ${scaled(functionLines)} lines a function or ${scaled(fileLines)} a file.`;
}
