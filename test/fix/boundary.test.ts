import { linkSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { inquest } from "../support/inquest.js";
import { fixStored, MASK, undo } from "../support/internals.js";
import { scratchFolder } from "../support/repository.js";
import {
  bugIn,
  editOf,
  everyByte,
  fixOf,
  moduleOf,
  NO_CHECKS,
  outcomes,
  play,
  project,
  where,
} from "./support.js";

const create = (file, replace = "new\n") => ({ file, find: "", replace });
const change = (file, find = "old", replace = "new") => ({ file, find, replace });

/** An edit that comes after a sound one, and what its finding must then say. */
const REFUSED = {
  outside: [change("lib/other.js"), /^parked: .*lib\/other.js, outside the change/],
  far: [create("lib/new.js"), /^parked: .*outside the change/],
  rider: [
    change("lib/other.js", "// old", 'import a from "a"; run();\n// old'),
    /^parked: .*outside/,
  ],
  ignored: [change("src/ignored.js"), /^parked: .*outside the change/],
  above: [create("src/../../above.js"), /^parked: .*outside the repository/],
  link: [change("src/link.js"), /^parked: .*is a symbolic link/],
  behind: [create("src/linked/new.js"), /^parked: .*behind the symbolic link/],
  hard: [change("src/hardlink.js"), /^parked: .*hard link/],
  git: [create(".git/hooks/note"), /^parked: .*belongs to git/],
  upper: [create("src/.GIT/config"), /^parked: .*belongs to git/],
  short: [create("GIT~1/config"), /^parked: .*belongs to git/],
  secret: [create("src/.env"), /^parked: .*secret file/],
  twice: [change("src/twice.js", "t", "x"), /^skipped: .*more than once/],
  never: [change("src/never.js"), /^skipped: .*does not have the text "old"/],
  over: [create("src/over.js"), /^skipped: .*exists/],
  masked: [change("src/masked.js", "export", MASK), /^skipped: .*masked secret/],
  silenced: [
    change("src/silenced.js", "export", "// eslint-disable-next-line\nexport"),
    /^parked: .*weaken/,
  ],
  unasserted: [change("test/own.test.js", "assert.ok(old);", ""), /^parked: .*weaken/],
  latin: [change("src/latin1.txt", "caf", "→"), /^skipped: .*windows-1252 file cannot hold/],
} as const;

it.each([0, 1, 2])("refuses a fix whole, and writes nothing (part %i)", async (part) => {
  const names = Object.keys(REFUSED).filter((_, index) => index % 3 === part);
  const repository = project([], NO_CHECKS, {
    "lib/other.js": "// old\n",
    ".gitignore": "ignored.js\n",
  });
  repository.write({
    "src/ignored.js": "old\n",
    "test/own.test.js": "assert.ok(old);\n",
    "src/latin1.txt": Buffer.from("café\n", "latin1"),
  });
  const outside = scratchFolder();
  for (const name of ["target.js", "shared.js"]) writeFileSync(join(outside, name), "old\n");
  symlinkSync(join(outside, "target.js"), join(repository.cwd, "src/link.js"));
  symlinkSync(outside, join(repository.cwd, "src/linked"));
  linkSync(join(outside, "shared.js"), join(repository.cwd, "src/hardlink.js"));
  // The finding of a row needs a file of its own, which the row's edit does not name.
  const fileOf = (name) => (["link", "ignored"].includes(name) ? `${name}_` : name);
  repository.write(
    Object.fromEntries(names.map((name) => [`src/${fileOf(name)}.js`, moduleOf(name)])),
  );
  const before = [everyByte(repository.cwd), everyByte(outside)];

  const { report } = await play(
    repository,
    { fix: true, scope: { kind: "uncommitted" } },
    {
      found: names.map((name) => bugIn(fileOf(name))),
      fixer: (file) => fixOf(file, { edits: [editOf(file), REFUSED[file.replace("_", "")][0]] }),
    },
  );
  expect(outcomes(report)).toEqual(
    Object.fromEntries(
      names.map((name) => [fileOf(name), expect.stringMatching(REFUSED[name][1])]),
    ),
  );
  expect([everyByte(repository.cwd), everyByte(outside)]).toEqual(before);
  for (const { outcome, options } of report.findings) {
    expect(options !== undefined).toBe(outcome === "parked");
  }
});

it("allows import lines and new files beside the change, and spares a file that the user just saved", async () => {
  const repository = project(["wide", "saved", "hostile"], NO_CHECKS, {
    "lib/other.js": 'import { a } from "./a.js";\n',
  });
  const saved = `${moduleOf("saved")}// typed while the fixer thought\n`;
  const edits = [
    editOf("wide"),
    create("src/beside.js"),
    change("lib/other.js", "./a.js", "../src/beside.js"),
  ];
  const { report } = await play(
    repository,
    { fix: true },
    {
      found: [bugIn("wide"), bugIn("saved"), bugIn("hostile")],
      fixer(name) {
        if (name === "wide") return fixOf(name, { edits });
        if (name === "hostile") return fixOf(name, { proof: { file: "a b.sh", content: "" } });
        repository.write({ "src/saved.js": saved });
        return undefined;
      },
    },
  );
  expect(outcomes(report)).toEqual({
    wide: "fixed: It gives 2 now",
    saved: "skipped: src/saved.js has changed since it was read",
    hostile: `skipped: The proof's path is not plain: "a b.sh"`,
  });
  expect(readFileSync(join(repository.cwd, "src/saved.js"), "utf8")).toBe(saved);
  expect(repository.read("lib/other.js")).toContain("beside.js");
});

it("edits the lines that a finding names, and any others only with --widen", async () => {
  const repository = project(["named", "wide"], NO_CHECKS, {
    "lib/use.js": "named(1);\n\nwide(1);\nwide(3);\n",
  });
  const also = (line, quote) => ({ also: [{ file: "lib/use.js", line, quote }] });
  const more = {
    named: change("lib/use.js", "named(1);", "// Two now.\nnamed(2);"),
    wide: change("lib/use.js", "wide(1);\nwide(3);", "wide(2);\nwide(4);"),
  };
  const { report, server } = await play(
    repository,
    { fix: true, scope: { kind: "uncommitted" } },
    {
      found: [bugIn("named", also(1, "named(1);")), bugIn("wide", also(3, "wide(1);"))],
      fixer: (name) => fixOf(name, { edits: [editOf(name), more[name]] }),
    },
  );
  expect(report.findings).toMatchObject([{ outcome: "fixed" }, { outcome: "parked" }]);
  expect((await inquest(repository, ["show"])).stdout).toMatch(
    /fix F2 --widen[^]*-wide\(3\);[^]*\+wide\(4\);/,
  );

  const requests = server.requests.length;
  const here = where(repository);
  await expect(fixStored(here, { widen: true })).rejects.toThrow("needs the id");
  const { code, json } = await inquest(repository, ["fix", "F2", "--widen", "--format", "json"]);
  expect([code, json().findings[1].parkedFix, server.requests.length]).toEqual([
    0,
    undefined,
    requests,
  ]);
  expect(repository.read("lib/use.js")).toBe("// Two now.\nnamed(2);\n\nwide(2);\nwide(4);\n");
  await undo(here);
  expect(repository.git("status", "--porcelain", "lib")).toBe("");
  await expect(fixStored(here, { ids: ["F2"], widen: true })).rejects.toThrow("no parked patch");
});
