// DEP-05: looks up the package versions that the change adds in the OSV vulnerability database.
import type { ChangedSource } from "../../core/change.js";
import type { Hit } from "../../core/check.js";
import { SEVERITIES, type Severity } from "../../core/vocabulary.js";
import type { Changed } from "../../dependencies/changed-files.js";
import type { DependencyFacts } from "../../dependencies/changes.js";
import type { LockedPackage, Manifest } from "../../dependencies/model.js";
import { LOCAL } from "../../dependencies/parse.js";
import { compareVersions } from "../../dependencies/versions.js";
import { groupBy, uniqueBy } from "../../support/lists.js";
import { count, listSome } from "../../support/text.js";
import type { Check } from "../check.js";
import { severityOf } from "./advisory-severity.js";
import { locateDependency } from "./locate.js";
import type { Advisory, Release } from "./osv.js";

const MAX_LISTED_ADVISORIES = 10;
/**
 * An advisory without a rating gets this severity, so it is reported but does not block by default.
 */
const UNRATED: Severity = "medium";

interface NewRelease extends Release {
  source: ChangedSource;
}

export const advisories: Check = {
  id: "DEP-05",
  title: "Known advisories",
  owner: "dependencies",
  category: "dependency",
  skip: (context) =>
    context.advisories ? undefined : "not checked: --advisories sends package names to OSV",
  async run(context) {
    const { advisoriesFor } = await import("./osv.js");
    const releases = newReleases(context.dependencies);
    const found = await advisoriesFor(releases, context);
    const hits = releases.flatMap((release, index) => finding(release, found[index] ?? []));
    const [unread] = context.dependencies.unread;
    if (hits.length === 0 && unread !== undefined) throw new Error(unread);
    return hits;
  },
};

/**
 * Returns the exact versions that the change adds. Packages that may be private are left out, so
 * that their names are never sent.
 */
function newReleases({ manifests, lockfiles }: DependencyFacts): NewRelease[] {
  const files: Changed<{ packages: LockedPackage[] }>[] = [
    ...manifests.map(asPinned),
    ...lockfiles,
  ];
  const keyOf = (each: Omit<LockedPackage, "source">): string => `${each.name} ${each.version}`;
  const withheld = new Set(files.flatMap(({ after }) => unpublished(after.packages).map(keyOf)));
  const releases = files.flatMap(({ source, ecosystem, before, after }) => {
    const known = new Set(before.packages.map(keyOf));
    return after.packages
      .filter((each) => each.version && !known.has(keyOf(each)) && !withheld.has(keyOf(each)))
      .map(({ name, version }) => ({ ecosystem: ecosystem.name, name, version, source }));
  });
  return uniqueBy(releases, (each) => `${each.ecosystem} ${keyOf(each)}`).map((each) => ({
    ...each,
    version: each.version.replace(/^v(?=\d)/, ""),
  }));
}

/**
 * Returns the packages that do not come from the public registry. A source that most packages share
 * is taken to be a mirror of it.
 */
function unpublished(packages: LockedPackage[]): LockedPackage[] {
  const fetched = packages.filter(({ source }) => source !== LOCAL);
  const isMirrored = (source: string, group: LockedPackage[]): boolean =>
    source !== LOCAL && group.length > Math.max(1, fetched.length / 2);
  return [...groupBy(packages, ({ source }) => source)].flatMap(([source, group]) =>
    source === undefined || isMirrored(source, group) ? [] : group,
  );
}

function asPinned(file: Changed<Manifest>): Changed<{ packages: LockedPackage[] }> {
  const pins = ({ declarations }: Manifest): LockedPackage[] =>
    declarations.map(({ name, range, source }) => {
      return { name, version: file.ecosystem.pinned(range) ?? "", source };
    });
  return {
    ...file,
    before: { packages: pins(file.before) },
    after: { packages: pins(file.after) },
  };
}

function finding(release: NewRelease, all: Advisory[]): Hit[] {
  const { name, version, source } = release;
  const current = distinct(all.filter(({ withdrawn }) => withdrawn === undefined));
  const [worst] = current;
  if (!worst) return [];
  const fixes = current.flatMap((advisory) => firstFix(advisory, release) ?? []);
  const fixed = fixes.toSorted(compareVersions).at(-1);
  const unfixed = current.length - fixes.length;
  const remedies = [
    fixed && `Upgrade ${name} to ${fixed} or later.`,
    unfixed > 0 && `No release fixes ${count(unfixed, "advisory", "advisories")}: replace ${name}.`,
  ];
  return [
    {
      kind: "finding",
      severity: severityOf(worst) ?? UNRATED,
      ...locateDependency(source.path, source.after ?? "", name, version),
      summary: `${name} ${version} is affected by ${listSome(current.map(({ id }) => id))}`,
      why: listSome(current.map(describe), MAX_LISTED_ADVISORIES),
      impact: `Code that reaches the affected part of ${name} is exposed to a published flaw.`,
      fix: remedies.filter(Boolean).join(" "),
    },
  ];
}

/**
 * Removes duplicates and sorts the most severe first. Several databases can describe the same
 * vulnerability, and then list each other as aliases.
 */
function distinct(all: Advisory[]): Advisory[] {
  const rank = (advisory: Advisory): number => SEVERITIES.indexOf(severityOf(advisory) ?? UNRATED);
  const ratedFirst = all.toSorted((a, b) => Number(!severityOf(a)) - Number(!severityOf(b)));
  const seen = new Set<string>();
  const kept = ratedFirst.filter(({ id, aliases }) => {
    const names = [id, ...(aliases ?? [])];
    const isNew = names.every((each) => !seen.has(each));
    for (const each of names) seen.add(each);
    return isNew;
  });
  return kept.toSorted((a, b) => rank(a) - rank(b));
}

function describe(advisory: Advisory): string {
  const link = `https://osv.dev/vulnerability/${encodeURIComponent(advisory.id)}`;
  return `${advisory.summary ?? advisory.id} (${severityOf(advisory) ?? "unrated"}, ${link})`;
}

/**
 * Returns the lowest fixed version above this one. An advisory lists a fix for each release line of
 * each affected package.
 */
function firstFix({ affected }: Advisory, { name, version }: Release): string | undefined {
  const spelling = (text = ""): string => text.toLowerCase().replace(/[_.]/g, "-");
  return (affected ?? [])
    .filter((each) => spelling(each.package?.name) === spelling(name))
    .flatMap(({ ranges }) => ranges ?? [])
    .filter(({ type }) => type !== "GIT")
    .flatMap(({ events }) => events.flatMap(({ fixed }) => fixed ?? []))
    .filter((fixed) => fixed !== version && compareVersions(fixed, version) >= 0)
    .toSorted(compareVersions)[0];
}
