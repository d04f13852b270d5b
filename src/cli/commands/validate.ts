// The arguments and output of `inquest validate`.
import { Command } from "commander";
import { UsageError } from "../../support/errors.js";
import { formatOption } from "../flags.js";
import { readText } from "../input.js";
import { type FolderFlag, folderOption } from "../invocation.js";
import { print, printJson } from "../output.js";

interface Flags extends FolderFlag {
  coverage?: string;
  criteria?: string;
  format?: "text" | "json";
}

export function validateCommand(): Command {
  return new Command("validate")
    .description("check that a reviewer's answer accounts for every file and rule")
    .argument("<answer>", "the answer's file, or - for stdin")
    .addOption(folderOption())
    .option("--coverage <file>", "the output of `inquest files`")
    .option("--criteria <file>", "the output of `inquest rules --format json`")
    .addOption(formatOption())
    .action(validate);
}

async function validate(file: string, flags: Flags): Promise<void> {
  const { validationErrorsIn, filesIn, rulesIn } = await import("../../app/commands/validate.js");
  const files = await readIds(flags.coverage, flags, filesIn, "inquest files");
  const rules = await readIds(flags.criteria, flags, rulesIn, "inquest rules --format json");
  const faults = validationErrorsIn(await readText(file, flags), { files, rules });

  const enforced = [files && "every file", rules && "every rule"].filter(Boolean).join(" and ");
  const verdict = enforced
    ? `The answer accounts for ${enforced}.`
    : "Nothing was enforced: give --coverage or --criteria.";
  if (flags.format === "json") printJson({ valid: faults.length === 0, faults });
  else print(faults.length > 0 ? faults.join("\n") : verdict);
  process.exitCode = faults.length > 0 ? 1 : 0;
}

async function readIds(
  file: string | undefined,
  flags: Flags,
  idsIn: (text: string) => string[] | undefined,
  command: string,
): Promise<string[] | undefined> {
  if (file === undefined) return undefined;
  const ids = idsIn(await readText(file, flags));
  if (ids) return ids;
  throw new UsageError(
    `${file} is not the output of \`${command}\`.`,
    `Write it with \`${command} > ${file}\`.`,
  );
}
