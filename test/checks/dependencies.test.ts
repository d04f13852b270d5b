import { beforeAll, describe, expect, test } from "vitest";
import { reviewIn } from "../support/inquest.js";
import { createRepository, type Files } from "../support/repository.js";
import { json, reviewCases, type Reviewed } from "./side-by-side.js";

const file = (path: string, before: string, after: string) => ({
  name: path,
  before: { [path]: before },
  after: { [path]: after },
});
const npmLock = (entries: Record<string, object>) =>
  json({
    packages: Object.fromEntries(
      Object.entries(entries).map(([name, entry]) => [`node_modules/${name}`, entry]),
    ),
  });
const pom = (version: string, rest: string) =>
  `<project><properties><a.version>${version}</a.version></properties><dependencies>
  <dependency><groupId>g</groupId><artifactId>a</artifactId><version>\${a.version}</version>${rest}</dependency>
  </dependencies></project>\n`;

describe("the map's dependencies", () => {
  const rows = [
    {
      ...file(
        "package.json",
        json({ dependencies: { a: "^1.0.0", b: "1", c: "2" } }),
        json({ dependencies: { a: "^2.0.0", d: "4" }, devDependencies: { b: "1" } }),
      ),
      changes: [
        "added d 4",
        "bumped a ^1.0.0 ^2.0.0",
        "removed c 2",
        "rescoped b dependencies devDependencies",
      ],
    },
    {
      ...file("pnpm-workspace.yaml", "catalog:\n  a: ^1 # old\n", "catalog:\n  a: ^2\n"),
      changes: ["bumped a ^1 ^2"],
    },
    {
      ...file(
        "package-lock.json",
        npmLock({ a: { version: "1.0.0" } }),
        npmLock({ a: { version: "1.0.1" } }),
      ),
      changes: ["bumped a 1.0.0 1.0.1 (indirect)"],
    },
    {
      ...file(
        "Cargo.toml",
        '[dependencies]\na = "1"\n',
        '[target."cfg(unix)".dependencies]\na = { version = "2" }\n',
      ),
      changes: ["bumped a 1 2"],
    },
    {
      ...file(
        "go.mod",
        "require x.io/a v1.0.0\n",
        "require (\n\tx.io/a v1.1.0\n\tx.io/b v0.1.0 // indirect\n)\n",
      ),
      changes: ["bumped x.io/a v1.0.0 v1.1.0", "added x.io/b v0.1.0 (indirect)"],
    },
    {
      ...file(
        "requirements-dev.txt",
        "Foo_Bar==1.0\n-r base.txt\n",
        "foo-bar[x] == 1.1 \\\n  --hash=sha256:00\n# b==1\n",
      ),
      changes: ["bumped foo-bar ==1.0 ==1.1"],
    },
    {
      ...file(
        "pyproject.toml",
        '[project]\ndependencies = ["a>=1"]\n',
        '[dependency-groups]\ndev = ["a>=1"]\n',
      ),
      changes: ["rescoped a dependencies dev"],
    },
    {
      ...file(
        "pom.xml",
        pom("1.0", "<!-- <scope>old</scope> -->"),
        pom("1.1", "<scope>test</scope>"),
      ),
      changes: ["bumped g:a 1.0 1.1", "rescoped g:a compile test"],
    },
    {
      ...file(
        "build.gradle.kts",
        'api("g:a:1.0")\n',
        'val v = "2.0"\napi("g:a:$v")\n// api("g:b:1")\n',
      ),
      changes: ["bumped g:a 1.0 2.0"],
    },
    {
      ...file(
        "libs.versions.toml",
        '[libraries]\na = "g:a:1"\n',
        '[versions]\nv = "2"\n[libraries]\na = { module = "g:a", version.ref = "v" }\n',
      ),
      changes: ["bumped g:a 1 2"],
    },
    {
      ...file(
        "Gemfile",
        'gem "a", "~> 1.0"\ngem "b"\n',
        'group :test do\n  gem "b"\nend\ngem "a", "~> 2.0", require: false\n',
      ),
      changes: ["bumped a ~> 1.0 ~> 2.0", "rescoped b default test"],
    },
    {
      ...file("composer.json", json({ require: { "v/a": "^1" } }), json({ require: {} })),
      changes: ["removed v/a ^1"],
    },
    {
      ...file(
        "App.csproj",
        '<PackageReference Include="A" Version="1.0" />\n',
        '<PackageReference Include="A">\n<Version>2.0</Version>\n</PackageReference>\n',
      ),
      changes: ["bumped A 1.0 2.0"],
    },
    { ...file("fixtures/package.json", "{}\n", json({ dependencies: { a: "1" } })), changes: [] },
  ].map((row, index) => ({ ...row, index }));
  let reviewed: Reviewed;
  beforeAll(async () => {
    reviewed = await reviewCases(rows);
  });

  test.each(rows)("$name", ({ index, changes }) => {
    const described = reviewed
      .changes(index)
      .map(({ change, name, from, to, direct }) =>
        [change, name, from, to, !direct && "(indirect)"].filter(Boolean).join(" "),
      );
    expect(described).toEqual(changes);
  });
});

describe("DEP-03 and DEP-04", () => {
  const needs = (range: string) => json({ dependencies: { a: range } });
  const locked = (before: object, after: object) =>
    file(
      "package-lock.json",
      npmLock({ a: { version: "1.0.0", ...before } }),
      npmLock({ a: { version: "1.0.1", ...after } }),
    );
  const from = (host: string) => ({ resolved: `https://${host}/a/-/a-1.0.0.tgz` });
  const rows = [
    {
      ...locked({ license: "MIT" }, { license: "BUSL-1.1" }),
      says: "licence of a changes from MIT to BUSL-1.1",
    },
    {
      ...file(
        "package.json",
        json({ name: "app", license: "MIT" }),
        json({ name: "app", license: "GPL-3.0" }),
      ),
      says: "MIT to GPL-3.0",
    },
    locked({}, { license: "MIT" }),
    locked({ license: "MIT" }, { license: "MIT" }),
    { ...locked({}, from("mirror.example.com")), says: "from the registry to mirror.example.com" },
    {
      ...file("package.json", needs("^1.0.0"), needs("someone/a#main")),
      says: "to github.com/someone/a",
    },
    { ...file("package.json", needs("^1.0.0"), needs("npm:b@^1.0.0")), says: "to npm:b" },
    {
      ...file(
        "Cargo.toml",
        '[dependencies]\na = "1"\n',
        '[dependencies]\na = { git = "https://example.com/a.git" }\n',
      ),
      says: "to example.com/a",
    },
    {
      ...file(
        "go.mod",
        "require x.io/a v1.0.0\n",
        "require x.io/a v1.0.0\nreplace x.io/a => ../a\n",
      ),
      says: "to a local path",
    },
    {
      ...file("requirements.txt", "a==1\n", "a @ git+https://example.com/a.git@main\n"),
      says: "to example.com/a",
    },
    {
      ...file("Gemfile", 'gem "a"\n', 'gem "a", github: "someone/a"\n'),
      says: "to github.com/someone/a",
    },
    locked(from("mirror.example.com"), from("mirror.example.com")),
    file(
      "package.json",
      needs("github:someone/a#v1"),
      needs("git+ssh://git@github.com/someone/a.git#v2"),
    ),
    file("package.json", needs("^1.0.0"), needs("workspace:*")),
    file(
      "go.mod",
      "require x.io/a v1.0.0\n",
      "require x.io/a v1.0.0\nreplace x.io/a => x.io/a v1.0.1\n",
    ),
    file(
      "Cargo.toml",
      '[dependencies]\na = { git = "https://example.com/a" }\n',
      "[dependencies]\na.workspace = true\n",
    ),
  ].map((row, index) => ({ says: undefined, ...row, index }));
  let reviewed: Reviewed;
  beforeAll(async () => {
    reviewed = await reviewCases(rows);
  });

  test.each(rows)("$index $name: $says", ({ index, says }) => {
    const leads = [...reviewed.leads(index, "DEP-03"), ...reviewed.leads(index, "DEP-04")];
    expect(leads.map(({ summary }) => summary)).toEqual(
      says ? [expect.stringContaining(says)] : [],
    );
  });
});

describe("DEP-02", () => {
  const each =
    (path: string, write: (value: string, name: string) => string) =>
    (values: string): Files =>
      Object.fromEntries(
        values
          .split(" ")
          .map((value, index) => [`packages/p${index}/${path}`, write(value, `p${index}`)]),
      );
  const versions = each("package.json", (version, name) => json({ name, version }));
  const crates = each(
    "Cargo.toml",
    (version, name) => `[package]\nname = "${name}"\nversion = "${version}"\n`,
  );
  const ranges = each("package.json", (react, name) => json({ name, dependencies: { react } }));
  const changesets = (fixed: string[][]) => ({ ".changeset/config.json": json({ fixed }) });
  const manypkg = { "package.json": json({ devDependencies: { "@manypkg/cli": "1" } }) };
  const SAME = "2.3.0 2.3.0 2.3.0";

  test.each([
    ["a release leaves one package behind", versions, SAME, "2.4.0 2.4.0 2.3.0", {}, "high"],
    ["a release leaves one crate behind", crates, SAME, "2.4.0 2.4.0 2.3.0", {}, "high"],
    [
      "one of a fixed group moves",
      versions,
      SAME,
      "2.3.1 2.3.0 2.3.0",
      changesets([["p*"]]),
      "high",
    ],
    [
      "an enforced range moves in one package",
      ranges,
      "^18 ^18 ^18",
      "^19 ^18 ^18",
      manypkg,
      "high",
    ],
    ["a shared range moves in one package", ranges, "^18 ^18 ^18", "^19 ^18 ^18", {}, "lead"],
    ["one package has a release of its own", versions, SAME, "2.3.1 2.3.0 2.3.0", {}, "lead"],
    [
      "Lerna skips what did not change",
      versions,
      SAME,
      "2.4.0 2.4.0 2.3.0",
      { "lerna.json": "{}" },
      "lead",
    ],
    ["all move", versions, SAME, "2.4.0 2.4.0 2.4.0", {}, undefined],
    [
      "they differed already",
      versions,
      "2.3.0 2.3.0 2.3.0 1.1.0",
      "2.4.0 2.4.0 2.3.0 1.1.0",
      {},
      undefined,
    ],
    [
      "they share only a first version",
      versions,
      "1.0.0 1.0.0 1.0.0",
      "1.1.0 1.1.0 1.0.0",
      {},
      "lead",
    ],
  ])("%s", async (_, write, before, after, settings, expected) => {
    const repository = createRepository({ ...write(before), ...settings });
    repository.write(write(after));
    const { findings, leads } = await reviewIn(repository);
    expect([
      ...findings.filter(({ source }) => source === "DEP-02").map(({ severity }) => severity),
      ...leads.filter(({ check }) => check === "DEP-02").map(() => "lead"),
    ]).toEqual(expected ? [expected] : []);
  });
});
