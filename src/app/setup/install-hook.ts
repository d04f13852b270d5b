// Adds Inquest's Stop hook to a project's Claude Code settings, and keeps all else that they hold.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { applyEdits, modify, parse, type ParseError } from "jsonc-parser";
import { z } from "zod";
import { messageOf, UsageError } from "../../support/errors.js";
import { replaceUserFile } from "../../support/files.js";
import { lineNumberAt } from "../../support/text.js";

export const CLAUDE_SETTINGS = ".claude/settings.json";

const SUBCOMMAND = "host stop-hook";
const TIMEOUT_SECONDS = 30;

const settingsSchema = z.object({
  hooks: z.object({ Stop: z.array(z.unknown()).optional() }).optional(),
});

/** Returns false if the hook was there already. */
export async function installStopHook(root: string): Promise<boolean> {
  const path = join(root, CLAUDE_SETTINGS);
  const program = existsSync(join(root, "node_modules/inquest-review"))
    ? "npx --no -- inquest"
    : "inquest";
  // A version without this command exits 2, which would send the agent back every time.
  const command = `${program} ${SUBCOMMAND} || exit 0`;
  try {
    const decoder = new TextDecoder("utf-8", { fatal: true });
    const text = withHook(existsSync(path) ? decoder.decode(await readFile(path)) : "", command);
    if (text === undefined) return false;
    await replaceUserFile(path, text);
    return true;
  } catch (error) {
    throw new UsageError(
      `The Stop hook cannot be added to ${CLAUDE_SETTINGS}: ${messageOf(error)}`,
      "The file is unchanged. Mend it, and run `inquest init --stop-hook` again.",
    );
  }
}

/** Inserts the hook into the text, so that order, indentation and comments stay. */
function withHook(settings: string, command: string): string | undefined {
  const text = settings.trim() === "" ? "{}\n" : settings;
  const errors: ParseError[] = [];
  const parsed = settingsSchema.safeParse(parse(text, errors, { allowTrailingComma: true }));
  if (errors[0]) throw new Error(`line ${lineNumberAt(text, errors[0].offset)} is not valid JSON.`);
  if (!parsed.success) throw new Error('it must have the form {"hooks": {"Stop": [...]}}.');
  if (JSON.stringify(parsed.data).includes(SUBCOMMAND)) return undefined;

  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: indent !== "\t", tabSize: indent.length };
  const group = { hooks: [{ type: "command", command, timeout: TIMEOUT_SECONDS }] };
  return applyEdits(text, modify(text, ["hooks", "Stop", -1], group, { formattingOptions }));
}
