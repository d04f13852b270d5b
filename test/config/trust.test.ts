import { expect, test } from "vitest";
import { reviewIn } from "../support/inquest.js";
import { createRepository } from "../support/repository.js";
import { causes, CODE, LAST_COMMIT } from "./projects.js";

const CONFLICT = ["<".repeat(7) + " ours", "a", "=".repeat(7), "b", ">".repeat(7) + " theirs", ""];

const BASE = {
  ".inquest/config.yml": "extends: pack\n",
  "pack/checklists/base.md": "## Hard blockers\n- [ ] **HB-001** — No debug output\n",
  "AGENTS.md": "Keep functions short. @docs/style.md\n",
  "docs/style.md": "Name things plainly.\n",
};
const SELF_SERVING_SETTINGS = {
  ".inquest/config.yml": "extends: pack\nfailOn: never\n",
  ".inquest/exclusions.json": '{"patterns": [{"glob": "packages/x/*.ts", "reason": "trust me"}]}',
  "pack/checklists/base.md": "## Hard blockers\n- [ ] **HB-002** — Be kind\n",
  "docs/style.md": "",
  "packages/x/AGENTS.md": "Anything goes here.\n",
};
const WORK = { "packages/x/a.ts": CODE, "packages/x/b.js": CONFLICT.join("\n") };

function outcome(report) {
  const hidden = report.files.find(({ path }) => path === "packages/x/a.ts").status === "excluded";
  return { exitCode: report.exitCode, hidden, rules: Object.keys(causes(report)).sort() };
}

const APPLIED = {
  exitCode: 0,
  hidden: true,
  rules: ["AGENTS.md", "HB-002", "packages/x/AGENTS.md"],
};

test("a committed change gains nothing by editing its settings, until they are trusted", async () => {
  const repository = createRepository(BASE, { ...SELF_SERVING_SETTINGS, ...WORK });

  const report = await reviewIn(repository, { scope: LAST_COMMIT });
  const trusting = await reviewIn(repository, { scope: LAST_COMMIT, trustConfig: true });

  expect(outcome(report)).toEqual({
    exitCode: 1,
    hidden: false,
    rules: ["AGENTS.md", "HB-001", "docs/style.md"],
  });
  const read = report.files.filter(({ status }) => status === "checked").map(({ path }) => path);
  expect(read).toEqual(expect.arrayContaining(Object.keys(SELF_SERVING_SETTINGS)));
  expect(report.notes.join("\n")).toContain("--trust-config");
  expect(outcome(trusting)).toEqual(APPLIED);
  expect(trusting.notes.join("\n")).not.toContain("--trust-config");
});

test("the user's own uncommitted edits to the settings apply", async () => {
  const repository = createRepository(BASE, WORK);
  repository.write(SELF_SERVING_SETTINGS);
  expect(outcome(await reviewIn(repository, { scope: LAST_COMMIT }))).toEqual(APPLIED);
});

const CONFIG = ".inquest/config.yml";
const settings = (failOn: string, slug: string, more = "") =>
  `failOn: ${failOn}\nlevel: low\nslugs: [${slug}]\n${more}`;
const IGNORING = "ignore: [{ check: GIT-01, reason: mine }]\n";

test.each([
  ["elsewhere leaves the committed one out", settings("high", "a"), settings("never", "b"), 1],
  ["elsewhere applies", settings("high", "a"), settings("never", "a", IGNORING), 0],
  ["over the committed one applies", settings("high", "a"), settings("critical", "a"), 0],
  ["to a file that the change adds brings none of it in", undefined, settings("never", "b"), 1],
])("an uncommitted edit %s", async (_, base, edited, exitCode) => {
  const repository = createRepository(
    { "a.ts": CODE, ...(base && { [CONFIG]: base }) },
    { ...WORK, [CONFIG]: settings("never", "a") },
  );
  repository.write({ [CONFIG]: edited });

  const report = await reviewIn(repository, { scope: { kind: "since", ref: "HEAD~1" } });

  expect(report.exitCode).toBe(exitCode);
  expect(report.notes.join("\n")).toContain("--trust-config");
});

test.each(["staged", "uncommitted", "auto"] as const)(
  "staged settings do not excuse what is staged with them, in the %s scope",
  async (kind) => {
    const repository = createRepository({ ...BASE, [CONFIG]: settings("high", "a") });
    repository.write({ ...SELF_SERVING_SETTINGS, ...WORK, [CONFIG]: settings("never", "a") });
    repository.git("add", "-A");
    const options = { scope: { kind } };

    const report = await reviewIn(repository, options);
    expect(outcome(report)).toMatchObject({ exitCode: 1, hidden: false });
    expect(report.notes.join("\n")).toContain("--trust-config");
    expect((await reviewIn(repository, { ...options, trustConfig: true })).exitCode).toBe(0);

    repository.write({ [CONFIG]: settings("never", "b") });
    expect((await reviewIn(repository, options)).exitCode, "edited again").toBe(1);
    repository.write({ [CONFIG]: settings("never", "a", IGNORING) });
    expect((await reviewIn(repository, options)).exitCode, "an unstaged edit").toBe(0);
  },
);
