import type { FileSource } from "../../core/trees.js";
import { node } from "./node.js";
import type { Commands, Survey, Toolchain } from "./toolchain.js";
import { cargo, composer, go, gradle, maven, python } from "./toolchains.js";

const TOOLCHAINS: Toolchain[] = [node, python, go, cargo, maven, gradle, composer];

/** Reads the manifests at the repository's root, and runs nothing. */
export async function detectCommands(files: FileSource): Promise<Commands> {
  const paths = await files.list();
  const survey: Survey = {
    paths,
    has: (path) => paths.includes(path),
    read: async (path) => (await files.read([path])).get(path) ?? "",
  };
  const size = ({ sources }: Toolchain): number =>
    paths.filter((path) => sources.test(path)).length;
  const mainFirst = TOOLCHAINS.toSorted((a, b) => size(b) - size(a));
  const detected = await Promise.all(mainFirst.map(async (each) => each.detect(survey)));
  const inUse = detected.filter(({ check, testFile }) => check ?? testFile);
  const checks = inUse.flatMap(({ check }) => check ?? []);
  return {
    check: checks.length > 0 ? checks : undefined,
    testFile: inUse[0]?.testFile,
  };
}
