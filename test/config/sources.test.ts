import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isAgentSettingPath, rulesFor } from "../support/internals.js";
import { createRepository, writeFiles } from "../support/repository.js";
import { CODE } from "./projects.js";

const API = "packages/api/src/cart.ts";
const PAGE = "app/[id]/(shop)/[...rest]/page.tsx";
const top = (lines: string) => `---\n${lines}\n---\n`;

/** Path, front matter or imports, and the files that it governs (`null`: it is not loaded). */
const SOURCES: [string, string, string[] | "all" | null][] = [
  ["AGENTS.md", "See @docs/one.md. Not `@docs/code.md`, nor @~/own.md or @logo.png\n", "all"],
  ["docs/one.md", "@two.md\n```\n@code.md\n```\n", "all"],
  ["docs/two.md", "@three.md and @one.md\n", "all"],
  ["docs/three.md", "@four.md\n", "all"],
  ["docs/four.md", "@five.md\n", "all"],
  ["docs/five.md", "", null],
  ["docs/code.md", "", null],
  ["Review.md", "", "all"],
  [".github/CONTRIBUTING.md", "", "all"],
  [".github/copilot-instructions.md", "", "all"],
  ["packages/api/CLAUDE.md", "", [API]],
  ["packages/api/review.md", "", null],
  ["packages/api-client/AGENTS.md", "", null],
  ["app/[id]/REVIEW.md", "", [PAGE]],
  [".claude/rules/always.md", "", "all"],
  [".claude/rules/deep/list.md", top('paths:\n  - "packages/**/*.ts"'), [API]],
  [".claude/rules/string.md", top("paths: app/**"), [PAGE]],
  [".claude/rules/routes.md", top("paths: app/[id]/(shop)/[...rest]/*"), [PAGE]],
  [".claude/rules/root-only.md", top('paths: ["*.ts"]'), null],
  [".cursor/rules/bare.mdc", top("globs: *.py,*.{jsx,tsx}\nalwaysApply: false"), [PAGE]],
  [".cursor/rules/always.mdc", top("globs: *.py\nalwaysApply: True"), "all"],
  [".cursor/rules/manual.mdc", top("description:\nglobs:\nalwaysApply: false"), null],
  [".cursor/rules/offered.mdc", top("description: Payments: refunds"), null],
  ["packages/api/.cursor/rules/own.mdc", top("globs: src/**"), [API]],
  [".github/instructions/a.instructions.md", top('applyTo: "**/*.py,**/*.ts"'), [API]],
  [".github/instructions/b.instructions.md", top("applyTo: '**'\nexcludeAgent: code-review"), null],
  [".inquest/rules/style.md", "", "all"],
  [".inquest/README.md", "", null],
];

test("each tool's rule files govern the files that the tool would apply them to", async () => {
  const files = SOURCES.map(([path, start]) => [path, `${start}The rule of ${path}.\n`]);
  const repository = createRepository();
  symlinkSync("AGENTS.md", join(repository.cwd, "CLAUDE.md"));
  repository.commit({ ...Object.fromEntries(files), "logo.png": new Uint8Array([137, 0, 0, 1]) });
  repository.commit({ [API]: CODE, [PAGE]: CODE });
  writeFiles(repository.env.HOME!, {
    "config/inquest/config.yml": "rules: ~/mine.md\n",
    "mine.md": "Name things plainly.\n",
  });

  const selection = await rulesFor({ cwd: repository.cwd, env: repository.env });

  const governed = selection.selected.map((rule) => [rule.id, rule.files ?? "all"]);
  const expected = SOURCES.flatMap(([path, , reach]) => (reach ? [[path, reach]] : []));
  expect(Object.fromEntries(governed)).toEqual({
    ...Object.fromEntries(expected),
    "(personal mine.md)": "all",
  });
  expect(selection.undecided.map(({ id }) => id)).toEqual([".cursor/rules/offered.mdc"]);
  expect(selection.selected).toContainEqual(
    expect.objectContaining({
      source: ".claude/rules/string.md",
      text: "The rule of .claude/rules/string.md.",
      because: `.claude/rules/string.md, because of ${PAGE}`,
    }),
  );
});

test.each([
  [true, "packages/x/AGENTS.md", "claude.md", "CLAUDE.local.md", ".mcp.json", ".claude"],
  [true, ".claude/settings.json", "a/.codex/config.toml", ".agents/skills/x/SKILL.md"],
  [false, "src/agents.ts", "my.claude/x", "docs/agents.md.txt", ".github/workflows/ci.yml"],
])("an agent would load it: %s (%s, …)", (loaded, ...paths) => {
  expect(paths.map(isAgentSettingPath)).toEqual(paths.map(() => loaded));
});
