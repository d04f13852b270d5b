import { beforeAll, describe, expect, test } from "vitest";
import { LOCK_SAMPLES, type LockSample, wanting } from "./lockfile-samples.js";
import { json, reviewCases, type Reviewed } from "./side-by-side.js";

type Versions = Record<string, string>;

const BASE = { alpha: "1.2.0", beta: "1.0.0" };
const BUMPED = { ...BASE, alpha: "2.0.0" };
const ADDED = { ...BASE, gamma: "1.0.0" };

function project(sample: LockSample, declared: Versions, locked: Versions) {
  return {
    [sample.manifest]: sample.writeManifest(wanting(sample, declared)),
    [sample.lock]: sample.writeLock(wanting(sample, locked)),
  };
}

const everyFormat = Object.entries(LOCK_SAMPLES).flatMap(([format, sample]) => {
  const before = project(sample, BASE, BASE);
  const rows = [
    { name: "added, not locked", after: project(sample, ADDED, BASE), says: /gamma .* not locked/ },
    {
      name: "bumped, not locked",
      after: project(sample, BUMPED, BASE),
      says: /alpha .*2\.0\.0 is locked/,
    },
    {
      name: "dropped from the lock",
      after: project(sample, BASE, { beta: "1.0.0" }),
      says: /alpha/,
    },
    { name: "both move", after: project(sample, { ...ADDED, ...BUMPED }, { ...ADDED, ...BUMPED }) },
    {
      name: "stale at the base already",
      before: project(sample, ADDED, BASE),
      after: project(sample, { ...ADDED, beta: "3.0.0" }, { ...BASE, beta: "3.0.0" }),
    },
  ];
  return rows.map((row) => ({ before, ...row, name: `${format}: ${row.name}` }));
});

const { npm3, pnpm9, yarn1, bun, cargo, go, uv } = LOCK_SAMPLES;
const edit = (sample: LockSample, change: (manifest: string) => string, others = {}) => ({
  before: { ...project(sample, BASE, BASE), ...others },
  after: { [sample.manifest]: change(sample.writeManifest(wanting(sample, BASE))) },
});
const withFields = (fields: object) => (text: string) => json({ ...JSON.parse(text), ...fields });
const yarnWorkspace = {
  "package.json": json({ workspaces: ["packages/*"] }),
  "yarn.lock": yarn1.writeLock(wanting(yarn1, BASE)),
  "packages/core/package.json": json({ name: "core", version: "3.1.0" }),
  "packages/ui/package.json": json({ name: "ui" }),
};

const bunWorkspace = {
  "package.json": json({ workspaces: ["packages/*", "!packages/old"] }),
  "packages/ui/package.json": json({ name: "ui" }),
  "bun.lock": json({
    lockfileVersion: 2,
    workspaces: { "": {}, "packages/ui": { name: "ui" } },
    packages: { ui: ["ui@workspace:packages/ui"] },
  }),
};
const needsGamma = (name: string) => ({
  before: bunWorkspace,
  after: { [`packages/${name}/package.json`]: json({ name, dependencies: { gamma: "1.0.0" } }) },
});
const withGlob = (glob: string) => ({
  before: {
    ...bunWorkspace,
    "tools/a/package.json": json({ name: "a" }),
    "tools/b/package.json": json({ name: "b" }),
  },
  after: { "package.json": json({ workspaces: ["packages/*", "!packages/old", glob] }) },
});

const particular = [
  {
    name: "bun: packages join the workspace",
    ...withGlob("tools/*"),
    says: /tools\/a is not locked.*tools\/b/,
  },
  { name: "bun: a workspace glob that adds no package", ...withGlob("apps/*") },
  { name: "bun: a range that still fits", ...edit(bun, (text) => text.replace("^1.2.0", "^1.1")) },
  { name: "bun: a workspace package needs something new", ...needsGamma("ui"), says: /gamma/ },
  { name: "bun: a new workspace package", ...needsGamma("api"), says: /gamma .* and 1 more/ },
  { name: "bun: a package that the workspace excludes", ...needsGamma("old") },
  { name: "npm: a range that still fits", ...edit(npm3, (text) => text.replace("^1.2.0", "^1.1")) },
  {
    name: "pnpm: a range that fits, but is not the recorded one",
    ...edit(pnpm9, (text) => text.replace("^1.2.0", "^1.1")),
    says: /alpha \^1\.1 is locked as \^1\.2\.0/,
  },
  {
    name: "pnpm: removed from the manifest alone",
    before: project(pnpm9, BASE, BASE),
    after: project(pnpm9, { beta: "1.0.0" }, BASE),
    says: /alpha was removed/,
  },
  { name: "npm: a script", ...edit(npm3, withFields({ scripts: { test: "node --test" } })) },
  { name: "npm: a peer", ...edit(npm3, withFields({ peerDependencies: { gamma: "^1.0.0" } })) },
  {
    name: "yarn: a range that a resolution overrides",
    ...edit(
      yarn1,
      withFields({ dependencies: { alpha: "^9" }, resolutions: { "**/alpha": "1.2.0" } }),
    ),
  },
  {
    name: "npm: a nested project that the lockfile does not cover",
    before: project(npm3, BASE, BASE),
    after: { "tool/package.json": npm3.writeManifest(wanting(npm3, ADDED)) },
  },
  {
    name: "yarn: one workspace package needs another",
    before: yarnWorkspace,
    after: { "packages/ui/package.json": json({ name: "ui", dependencies: { core: "3.1.0" } }) },
  },
  {
    name: "yarn: a workspace package needs something new",
    before: yarnWorkspace,
    after: { "packages/ui/package.json": json({ name: "ui", dependencies: { gamma: "1.0.0" } }) },
    says: /gamma/,
  },
  {
    name: "cargo: a release without the lockfile",
    ...edit(cargo, (text) => text.replace('version = "1.0.0"', 'version = "1.1.0"')),
    says: /own version 1\.1\.0/,
  },
  {
    name: "cargo: a renamed dependency",
    ...edit(cargo, (text) =>
      text.replace('alpha = "1.2.0"', 'a = { package = "alpha", version = "1" }'),
    ),
  },
  {
    name: "cargo: a workspace dependency that nothing uses yet",
    ...edit(cargo, (text) => `${text}[workspace.dependencies]\ngamma = "1"\n`),
  },
  {
    name: "go: a module replaced by a folder",
    ...edit(go, (text) => `${text}require gamma v1.0.0\nreplace gamma => ../gamma\n`),
  },
  {
    name: "go: a module of a workspace",
    ...edit(go, (text) => `${text}require gamma v1.0.0\n`, { "go.work": "use .\n" }),
  },
  { name: "uv: another spelling", ...edit(uv, (text) => text.replace("alpha", "Alpha[fast] ")) },
  {
    name: "uv: needed only by an old Python",
    ...edit(uv, (text) => text.replace('  "beta', `  "gamma; python_version < '3'",\n  "beta`)),
  },
];

describe("DEP-01", () => {
  const rows = [...everyFormat, ...particular].map((row, index) => ({
    says: undefined,
    ...row,
    index,
  }));
  let reviewed: Reviewed;
  beforeAll(async () => {
    reviewed = await reviewCases(rows);
  });

  test.each(rows)("$name", ({ index, says }) => {
    const expected = says ? [{ severity: "medium", summary: expect.stringMatching(says) }] : [];
    expect(reviewed.findings(index, "DEP-01")).toMatchObject(expected);
  });

  test("points at the line that declares the dependency", () => {
    const rowsOfAdding = rows.filter(({ name }) => name.endsWith("added, not locked"));
    for (const { index } of rowsOfAdding) {
      expect(reviewed.findings(index, "DEP-01")[0]?.quote).toContain("gamma");
    }
    const joining = rows.findIndex(({ name }) => name.endsWith("join the workspace"));
    expect(reviewed.findings(joining, "DEP-01")[0]?.quote).toContain("tools/*");
  });

  test("a lockfile that cannot be parsed is a lead and a note, not a pass", async () => {
    const after = { ...project(pnpm9, ADDED, ADDED), "pnpm-lock.yaml": "nonsense\n" };
    const { leads, report } = await reviewCases([{ before: project(pnpm9, BASE, BASE), after }]);
    expect(leads(0, "DEP-01")).toMatchObject([{ file: "package.json" }]);
    expect(report.map.notes.join("\n")).toMatch(/pnpm-lock\.yaml were not read.*lockfileVersion/);
  });

  const added = { "package.json": npm3.writeManifest(wanting(npm3, ADDED)) };
  test.each([
    ["bun.lockb", "\0bun", added, /bun\.lockb is a kind of lockfile that is not read/],
    ["Gemfile.lock", "GEM\n", { Gemfile: 'gem "rake"\n' }, /Gemfile\.lock is a kind/],
    ["other.lock", "1\n", { "other.lock": "2\n" }, /other\.lock is a kind/],
    ["bun.lock", '{ "lockfileVersion": 1,', added, /not valid JSON/],
    ["package-lock.json", json({ lockfileVersion: 99 }), added, /known versions/],
    ["yarn.lock", "", { "yarn.lock": "nonsense\n" }, /lists no packages/],
    ["yarn.lock", "# padding\n".repeat(600_000), added, /over 5 MB/],
  ])("%s is not run when it cannot be read (%#)", async (lock, text, after, detail) => {
    const before = { "package.json": npm3.writeManifest(wanting(npm3, BASE)), [lock]: text };
    const { report } = await reviewCases([{ before, after }]);
    expect(report.checks.find(({ id }) => id === "DEP-01")).toMatchObject({
      status: "not-run",
      detail: expect.stringMatching(detail),
    });
  });

  test("has run if it compared a pair, whatever other kind of lockfile changed", async () => {
    const after = { ...project(npm3, ADDED, ADDED), "Gemfile.lock": "GEM\n" };
    const { report } = await reviewCases([{ before: project(npm3, BASE, BASE), after }]);
    expect(report.checks.find(({ id }) => id === "DEP-01")).toMatchObject({
      status: "pass",
      detail: expect.stringMatching(/Gemfile\.lock is a kind/),
    });
  });
});
