import { rm } from "node:fs/promises";
import { UsageError } from "../../core/errors.js";
import { isSecretFile } from "../../core/secret-files.js";
import { listSome, truncate } from "../../core/text.js";
import { differences } from "../differences.js";
import { loosePath, type Objects } from "../objects.js";
import { type PreparedPatch, preparePatch } from "../patch-text.js";
import { placeholder } from "../placeholders.js";
import { tryGit } from "../run.js";
import { rememberPatched } from "../secret-contents.js";
import { checkDiffSize } from "../size-limits.js";
import { complaintOf } from "../spawn.js";
import { editTree, readTree, type Update, withIndex, writeTree } from "../temporary-index.js";
import { type Frozen, headTree, onHead, type Start } from "./frozen.js";

const COMPLAINT_LENGTH = 400;

export async function patchScope(start: Start, patch: string | Uint8Array): Promise<Frozen> {
  checkDiffSize(patch.length);
  const prepared = preparePatch(patch);
  const base = headTree(start);
  const applied = prepared.bytes.length === 0 ? base : await apply(start.objects, base, prepared);
  const binaries = `Left out: binary files that the patch only names (${listSome(prepared.binaries)}).`;
  return {
    ...onHead(start),
    kind: "patch",
    description: "a patch on HEAD",
    notes: prepared.binaries.length > 0 ? [binaries] : [],
    trees: { old: base, new: await withholdSecrets(start.objects, base, applied) },
  };
}

function apply(objects: Objects, tree: string, patch: PreparedPatch): Promise<string> {
  return withIndex(objects, async (index) => {
    await readTree(index, tree);
    const complaints: string[] = [];
    for (const flags of patch.attempts) {
      const args = ["apply", "--cached", "--whitespace=nowarn", ...flags];
      const result = await tryGit(objects, args, { ...index.options, input: patch.bytes });
      if (result.code === 0) return writeTree(index);
      // Some malformed headers make git abort, with a message about its own source.
      complaints.push(result.code === null ? "a file's header is malformed" : complaintOf(result));
    }
    throw new UsageError(
      `The patch does not apply to HEAD: ${truncate(complaints[0] ?? "", COMPLAINT_LENGTH)}`,
      "Give a unified diff, as `git diff` writes it, and check out the commit that it was made on.",
    );
  });
}

/** Applying a patch stores every file in it, so the secret ones are taken out again. */
async function withholdSecrets(objects: Objects, base: string, applied: string): Promise<string> {
  const found = await differences(objects, { old: base, new: applied }, { renames: false });
  const shared = new Set(
    found.filter(({ path }) => !isSecretFile(path)).map((file) => file.new?.id),
  );
  const secrets = found.flatMap(({ path, new: entry }) =>
    entry && isSecretFile(path) ? [{ path, id: entry.id }] : [],
  );
  await rememberPatched(objects, secrets);
  for (const { id } of secrets) {
    if (!shared.has(id)) await rm(loosePath(objects, id), { force: true });
  }
  const updates = secrets.map(({ path }): Update => [path, placeholder(objects, "secret")]);
  return editTree(objects, applied, updates);
}
