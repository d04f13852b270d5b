// Reads the path instructions of CodeRabbit's settings file as rules.
import { z } from "zod";
import { parseSettings } from "../config/yaml.js";
import type { ProseRule, SettingProblem } from "../core/rules.js";
import { proseRule } from "./prose.js";
import { packSections, sectionsOf } from "./sections.js";
import { onGlobs } from "./sources.js";
import { ALWAYS } from "./triggers.js";

const settingsSchema = z.object({
  reviews: z.object({ path_instructions: z.array(z.unknown()).nullish() }).nullish(),
});
const entrySchema = z.object({ path: z.string().trim().min(1), instructions: z.string() });

/** Throws a `SettingError` if the file is not usable. One bad entry costs only that entry. */
export function codeRabbitRules(
  file: string,
  text: string,
): { rules: ProseRule[]; warnings: SettingProblem[] } {
  const settings = parseSettings(file, text, settingsSchema);
  const rules: ProseRule[] = [];
  const warnings: SettingProblem[] = [];
  for (const [index, written] of (settings.value.reviews?.path_instructions ?? []).entries()) {
    const entry = entrySchema.safeParse(written).data;
    if (!entry) {
      const line = settings.lineOf("reviews", "path_instructions", index);
      const message = 'not loaded: this entry needs "path" and "instructions", both as text.';
      warnings.push({ file, line, message });
      continue;
    }
    const scope = { folder: "", trigger: onGlobs([entry.path]) ?? ALWAYS };
    for (const part of packSections(sectionsOf(entry.instructions))) {
      rules.push(proseRule(file, rules.length, part, scope));
    }
  }
  return { rules, warnings };
}
