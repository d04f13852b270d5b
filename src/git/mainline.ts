// Finds the commits on a branch's own line of history that changed certain files.
import { splitLines } from "../support/text.js";
import { type Objects, tryGit } from "./objects.js";

/** More paths could overflow a command line. */
const MAX_PATHS = 200;
const MAX_COMMITS = 500;

/** A merge counts as having changed what it brought in. The newest commit comes first. */
export async function commitsThatTouched(
  objects: Objects,
  tip: string,
  paths: string[],
): Promise<string[]> {
  const walk = ["rev-list", "--first-parent", `--max-count=${MAX_COMMITS}`, tip];
  const { stdout } = await tryGit(objects, [...walk, "--", ...paths.slice(0, MAX_PATHS)]);
  return splitLines(stdout.toString());
}
