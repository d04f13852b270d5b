// The `--patch` scope: repairs a patch, and applies it to HEAD in a temporary index.
import { rm } from "node:fs/promises";
import { isSecretFile } from "../../secrets/secret-files.js";
import { decode } from "../../support/encoding.js";
import { UsageError } from "../../support/errors.js";
import { listSome, truncate } from "../../support/text.js";
import { checkDiffSize } from "../diff.js";
import { differences } from "../differences.js";
import { loosePath, type Objects, tryGit } from "../objects.js";
import { rememberPatched } from "../secret-contents.js";
import { gitErrorText } from "../spawn.js";
import { editTree, readTree, type IndexUpdate, withIndex, writeTree } from "../temporary-index.js";
import { placeholder } from "../working-tree.js";
import { type FrozenScope, headTree, onHead, type ScopeContext } from "./frozen.js";

interface PreparedPatch {
  /** What `git apply` is given. Empty when nothing is left to apply. */
  bytes: Buffer;
  /** The flags to try, in order, until one set applies. */
  attempts: string[][];
  /** The names of binary files that the patch mentions without including their content. */
  binaries: string[];
}

const MAX_ERROR_CHARS = 400;

/** Git ends headers with LF even for CRLF files, so CRLF here means the patch was converted. */
const HEADER_WITH_CRLF = /^(diff --git |@@ -\d).*\r\n/m;
/* oxlint-disable no-control-regex -- a terminal's colour codes start with an escape */
const HEADER_IN_COLOUR = /^\x1b\[[\d;]*m(diff --git |@@ -\d)/m;
const COLOUR = /\x1b\[[\d;]*m/g;
/* oxlint-enable no-control-regex */
const BEFORE_EACH_FILE = /(?<=\n)(?=diff --git )/;
const BINARY_WITHOUT_CONTENT = /\nBinary files (.+) differ\n/;
/** `diff --git a.ts a.ts`, as `--no-prefix` writes it. */
const HEADER_WITHOUT_PREFIX = /^diff --git (.+) \1$/m;
const HEADER_WITH_PREFIX = /^(diff --git "?[a-z]\/.+ "?[a-z]\/|\+\+\+ "?b\/)/m;
const CONTEXT_LINE = /^ /m;
const UTF8_BOM_BYTES = 3;

export async function patchScope(
  context: ScopeContext,
  patch: string | Uint8Array,
): Promise<FrozenScope> {
  checkDiffSize(patch.length);
  const prepared = preparePatch(patch);
  const base = headTree(context);
  const applied = prepared.bytes.length === 0 ? base : await apply(context.objects, base, prepared);
  const binaries = `Left out: binary files that the patch only names (${listSome(prepared.binaries)}).`;
  return {
    ...onHead(context),
    kind: "patch",
    description: "a patch on HEAD",
    notes: prepared.binaries.length > 0 ? [binaries] : [],
    trees: { old: base, new: await withholdSecrets(context.objects, base, applied) },
  };
}

function apply(objects: Objects, tree: string, patch: PreparedPatch): Promise<string> {
  return withIndex(objects, async (index) => {
    await readTree(index, tree);
    const errors: string[] = [];
    for (const flags of patch.attempts) {
      const args = ["apply", "--cached", "--whitespace=nowarn", ...flags];
      const result = await tryGit(objects, args, { ...index.options, input: patch.bytes });
      if (result.code === 0) return writeTree(index);
      // Some malformed headers crash git with an internal message that would not help the user.
      errors.push(result.code === null ? "a file's header is malformed" : gitErrorText(result));
    }
    throw new UsageError(
      `The patch does not apply to HEAD: ${truncate(errors[0] ?? "", MAX_ERROR_CHARS)}`,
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
  const updates = secrets.map(({ path }): IndexUpdate => [path, placeholder(objects, "secret")]);
  return editTree(objects, applied, updates);
}

/** Undoes the damage that a shell, an editor or a mail program may have done to a patch. */
export function preparePatch(patch: string | Uint8Array): PreparedPatch {
  const raw = asByteString(patch);
  const plain = HEADER_IN_COLOUR.test(raw) ? raw.replace(COLOUR, "") : raw;
  const text = HEADER_WITH_CRLF.test(plain) ? plain.replaceAll("\r\n", "\n") : plain;
  const sections = (text.endsWith("\n") ? text : `${text}\n`).split(BEFORE_EACH_FILE);
  const kept = sections.filter((section) => !BINARY_WITHOUT_CONTENT.test(section)).join("");
  const binaries = sections.flatMap((section) => BINARY_WITHOUT_CONTENT.exec(section)?.[1] ?? []);

  const firstHunk = kept.indexOf("\n@@ ");
  const context = CONTEXT_LINE.test(kept.slice(firstHunk)) ? [] : ["--unidiff-zero"];
  // A patch whose line ends were converted no longer shows which of its files have CRLF.
  const tolerances = [[], ["--ignore-whitespace"]];
  return {
    bytes: Buffer.from(kept.trim() === "" ? "" : kept, "latin1"),
    attempts: stripsFor(kept).flatMap((strip) =>
      tolerances.map((flags) => [strip, ...context, ...flags]),
    ),
    binaries: binaries.map((names) => Buffer.from(names, "latin1").toString()),
  };
}

/**
 * The `-p` flags to try. A new file applies with either, possibly under the wrong path, so both are
 * tried only when the headers do not show which is right.
 */
function stripsFor(patch: string): string[] {
  if (HEADER_WITHOUT_PREFIX.test(patch)) return ["-p0"];
  return HEADER_WITH_PREFIX.test(patch) ? ["-p1"] : ["-p1", "-p0"];
}

/** Decodes one character per byte, since a patch may hold files in several encodings. */
function asByteString(patch: string | Uint8Array): string {
  const bytes = Buffer.from(patch);
  const decoded = decode(bytes);
  if (decoded?.encoding.startsWith("utf-16")) return Buffer.from(decoded.text).toString("latin1");
  return bytes.subarray(decoded?.bom ? UTF8_BOM_BYTES : 0).toString("latin1");
}
