// Reads the spec that a change is reviewed against, from `--spec` or from the branch's name.
import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { Change, FileSource } from "../../core/change.js";
import type { ProjectConfig } from "../../core/config.js";
import type { Snapshot } from "../../core/snapshot.js";
import { isSecretFile } from "../../secrets/secret-files.js";
import { decode } from "../../support/encoding.js";
import { messageOf, UsageError } from "../../support/errors.js";
import { globMatcher } from "../../support/glob.js";
import { LIMITS, megabytes } from "../../core/limits.js";

type Spec = NonNullable<Snapshot["spec"]>;

export async function readSpecFile(cwd: string, file: string): Promise<Spec> {
  const path = resolve(cwd, file);
  const stats = await stat(path).catch((error: unknown) => {
    throw new UsageError(
      `The spec cannot be read: ${messageOf(error)}`,
      "Give --spec the path of a text file, or an issue as '#42' or its URL.",
    );
  });
  requireWithinLimit(file, stats.size);
  const text =
    stats.isDirectory() || isSecretFile(file) ? undefined : decode(await readFile(path))?.text;
  if (text !== undefined) return { source: file, text };
  throw new UsageError(
    `The spec ${file} is a folder, a binary or a secret file.`,
    "Give --spec a text file.",
  );
}

/** Finds the file that `specs` names for the branch, by its full name or else its last segment. */
export async function findBranchSpec(
  config: ProjectConfig,
  { branch }: Change,
  head: FileSource,
): Promise<Spec | undefined> {
  const { specs } = config;
  if (!specs || !branch) return undefined;
  const paths = await head.list();
  const source = [branch, branch.slice(branch.lastIndexOf("/") + 1)]
    .map((name) => paths.find(globMatcher([specs.replaceAll("{branch}", () => name)])))
    .find(Boolean);
  const text = source && (await head.read([source])).get(source);
  if (!source || !text) return undefined;
  requireWithinLimit(source, Buffer.byteLength(text));
  return { source, text };
}

function requireWithinLimit(file: string, bytes: number): void {
  if (bytes <= LIMITS.configBytes) return;
  throw new UsageError(
    `The spec ${file} is over the limit of ${megabytes(LIMITS.configBytes)}.`,
    "Give --spec a file with only the requirements of this change.",
  );
}
