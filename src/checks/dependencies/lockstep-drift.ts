// DEP-02: finds packages left behind when a version that a whole monorepo shared is changed.
import { posix } from "node:path";
import type { Hit } from "../../core/check.js";
import type { Lockstep } from "../../dependencies/lockstep.js";
import { listAt, textsAt } from "../../dependencies/parse.js";
import { globMatcher } from "../../support/glob.js";
import { count, listSome } from "../../support/text.js";
import type { Check, CheckContext } from "../check.js";
import { locateDependency } from "./locate.js";

/** New packages start at these versions, so sharing one is a coincidence. */
const STARTING_VERSION = /^(0\.0\.[01]|0\.1\.0|1\.0\.0)$/;
/** Tools whose whole job is to keep one range for each dependency across a workspace. */
const RANGE_ENFORCERS = new Set(["@manypkg/cli", "check-dependency-version-consistency"]);
const CHANGESETS = ".changeset/config.json";
/** Lerna bumps only the packages that changed, so drift is expected where it is used. */
const LERNA = "lerna.json";
/** A release that bumps this share of the packages is assumed to be meant for all of them. */
const MAJORITY_SHARE = 2 / 3;

export const lockstepDrift: Check = {
  id: "DEP-02",
  title: "Lockstep drift",
  owner: "dependencies",
  category: "dependency",
  async run(context) {
    const drifted = context.dependencies.locksteps.filter(({ from, values }) => {
      return (
        values.some(({ value }) => value === from) && values.some(({ value }) => value !== from)
      );
    });
    const hits = await Promise.all(drifted.map((lockstep) => driftHits(lockstep, context)));
    return hits.flat();
  },
};

async function driftHits(lockstep: Lockstep, context: CheckContext): Promise<Hit[]> {
  const { dependency, from, values } = lockstep;
  const moved = new Map(values.map(({ path, value }) => [path, value]));
  const behind = values.filter(({ value }) => value === from).map(({ path }) => path);
  const source = context.sources.find(({ path }) => (moved.get(path) ?? from) !== from);
  const to = source && moved.get(source.path);
  if (source?.after === undefined || to === undefined) return [];

  const evidence = await evidenceFor(lockstep, context);
  const what = dependency ?? "version";
  const texts = await context.trees.new.read(behind);
  const observation = {
    ...locateDependency(source.path, source.after, what, to),
    also: [...texts].map(([path, text]) => locateDependency(path, text, what, from)),
    summary: `${dependency ?? "The version"} moves to ${to}, but stays at ${from} in ${listSome(behind)}`,
  };
  if (!evidence) return [{ kind: "lead", ...observation }];
  return [
    {
      kind: "finding",
      severity: "high",
      ...observation,
      why: `All ${count(values.length, "package")} had ${what} ${from} at the base, and ${evidence}.`,
      impact: "Packages that are built and released together no longer agree on a version.",
      fix: `Set ${what} to ${to} in ${listSome(behind)}.`,
    },
  ];
}

/**
 * Returns a phrase that shows the lockstep is deliberate, which makes the hit a finding. Agreement
 * at the base is not enough on its own.
 */
async function evidenceFor(lockstep: Lockstep, context: CheckContext): Promise<string | undefined> {
  const { dependency, from, values } = lockstep;
  const paths = values.map(({ path }) => path);
  const isNpm = paths.every((path) => posix.basename(path) === "package.json");
  const { manifests } = context.dependencies.readers;
  if (dependency !== undefined) {
    const root = (await manifests.read("new", ["package.json"])).get("package.json")?.value;
    const tool = root?.declarations.find(({ name }) => RANGE_ENFORCERS.has(name));
    return isNpm && tool ? `the project uses ${tool.name} to keep it so` : undefined;
  }
  const settings = await context.trees.new.read(isNpm ? [CHANGESETS, LERNA] : []);
  const changesets = settings.get(CHANGESETS);
  if (changesets !== undefined) {
    const names = [...(await manifests.read("new", paths)).values()].map(
      ({ value }) => value?.name,
    );
    return isFixedGroup(changesets, names) ? `${CHANGESETS} fixes them to one version` : undefined;
  }
  if (settings.has(LERNA) || STARTING_VERSION.test(from)) return undefined;
  const moved = values.filter(({ value }) => value !== from);
  const isOneRelease = new Set(moved.map(({ value }) => value)).size === 1;
  const isMost = moved.length >= values.length * MAJORITY_SHARE;
  return isOneRelease && isMost ? `this change moves ${moved.length} of them together` : undefined;
}

function isFixedGroup(config: string, names: (string | undefined)[]): boolean {
  try {
    const groups = listAt(JSON.parse(config), "fixed").map((group) => globMatcher(textsAt(group)));
    return groups.some((matches) => names.every((name) => name !== undefined && matches(name)));
  } catch {
    return false;
  }
}
