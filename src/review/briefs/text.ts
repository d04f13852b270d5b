// The building blocks of briefs: prompt files, fenced data and patches.
import { type ChangedFile, type FilePatch, type Hunk, patchLines } from "../../core/change.js";
import { isNotebookPath } from "../../core/path-kinds.js";
import type { Snapshot } from "../../core/snapshot.js";
import { hash } from "../../support/hash.js";

/**
 * Wraps untrusted text in a tag that marks it as data. If the text itself contains that tag, the
 * tag gets a hash of the text as a suffix, so that the text cannot close it.
 */
export function fence(label: string, text: string): string {
  const tag = /<\/?data/i.test(text) ? `data-${hash(text).slice(0, 12)}` : "data";
  return `<${tag} of=${JSON.stringify(label)}>\n${text.trimEnd()}\n</${tag}>`;
}

/** The text of `prompts/<name>.md`, as it was when the run began. */
export function prompt(snapshot: Pick<Snapshot, "prompts">, name: string): string {
  const text = snapshot.prompts[name];
  if (text === undefined) throw new Error(`The package has no prompts/${name}.md`);
  return text;
}

export function patchText(patch: FilePatch, file: ChangedFile | undefined): string {
  const state = file?.oldPath ? `renamed from ${file.oldPath}` : (file?.status ?? "modified");
  const notebook = isNotebookPath(patch.path) ? ", a notebook's cells without their outputs" : "";
  const kind = file?.kind === "symlink" ? ", a symbolic link" : notebook;
  const body = patch.hunks.map(hunkText).join("\n…\n");
  return fence(`${patch.path} (${state}${kind})`, body || "No line changed.");
}

export function hunkText(hunk: Hunk): string {
  return patchLines(hunk)
    .map(({ mark, text, newLine, oldLine }) => `${newLine ?? oldLine}${mark} ${text}`.trimEnd())
    .join("\n");
}
