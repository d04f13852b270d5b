// Parses triggers, the conditions in front matter that say when a rule applies.
import { z } from "zod";
import { globs, listOf, mapOf, oneOf, splitList, text, commaListOf } from "../config/fields.js";
import { FILE_ROLES } from "../core/map.js";
import type { Trigger } from "../core/rules.js";

export const ALWAYS: Trigger = { conditions: [{}], sentences: [] };

export function isEmpty({ conditions, sentences }: Trigger): boolean {
  return conditions.length + sentences.length === 0;
}

/** A glob has no spaces, and has a slash, a star or a dot, which no English word has. */
const LOOKS_LIKE_GLOB = /^(?=.*[/*.])\S+$/;

/** A trigger may be one piece of text: `always`, a role, a glob, or a sentence for the matcher. */
function expandShorthand(value: unknown): unknown {
  if (typeof value !== "string") return value;
  const word = value.trim().toLowerCase();
  if (word === "always" || word === "") return {};
  if (FILE_ROLES.some((role) => role === word)) return { roles: word };
  const isGlobs = splitList(value).every((piece) => LOOKS_LIKE_GLOB.test(piece));
  return isGlobs ? { paths: value } : { when: value };
}

const writtenTrigger = mapOf({
  roles: commaListOf(oneOf(FILE_ROLES)).optional(),
  paths: globs.optional(),
  added: listOf(text).optional(),
  when: text.optional(),
}).refine(
  (trigger) => trigger.when === undefined || Object.keys(trigger).length === 1,
  'Make "when" a trigger of its own, without roles, paths or added.',
);

/** One trigger or a list of them, as front matter gives it. */
export const triggerSchema = listOf(z.preprocess(expandShorthand, writtenTrigger)).transform(
  (written): Trigger => ({
    conditions: written.filter(({ when }) => when === undefined),
    sentences: written.flatMap(({ when }) => when ?? []),
  }),
);

/** Descriptive keys that front matter may have for human readers. They are accepted and ignored. */
export const DESCRIPTIVE_KEYS = {
  name: text.optional(),
  title: text.optional(),
  description: text.optional(),
};
