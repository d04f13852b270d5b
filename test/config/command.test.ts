import { expect, test } from "vitest";
import { inquest } from "../support/inquest.js";
import { renderSelection, rulesFor } from "../support/internals.js";
import { startModelServer } from "../support/model-server.js";
import { createRepository } from "../support/repository.js";
import { CODE, faultsIn, shipped, withExamplePack } from "./projects.js";

const CHANGE = { "src/routes/cart.ts": CODE, "tests/cart.test.ts": CODE };

/** As Windows, a word processor and a hasty typist leave a file. */
function roughen(text: string) {
  const retyped = text
    .replace(/^- \[ \] \*\*(.*?)\*\* —/gm, (_line, id) => `* [x] __${id.toLowerCase()}:__`)
    .replace(/^- /gm, "•\u00A0")
    .replace(/roles: \[(\w+)\]/g, (_list, role) => `roles: ${role.toUpperCase()}`)
    .replace(/^(## Hard blockers|## When to load this path)$/gm, (line) => line.toUpperCase())
    .replace("**PRIMARY**", "__Primary:__");
  return `\uFEFF${retyped.replaceAll("\n", "\r\n")}`;
}

test("`rules` prints the selection, the same for files as people really save them", async () => {
  const server = await startModelServer(({ rules }) => ({
    decisions: rules.map((id) => ({
      id,
      matches: id.endsWith("primary"),
      file: "src/routes/cart.ts",
    })),
  }));
  const clean = withExamplePack();
  const rough = Object.entries(clean).map(([path, text]) => [path, roughen(text as string)]);
  const { cwd, env } = createRepository(Object.fromEntries(rough), CHANGE);

  const flags = ["rules", ...server.flags, "--format", "json"];
  const printed = (await inquest(createRepository(clean, CHANGE), flags)).json();
  const selection = await rulesFor({ cwd, env, ...server.options });

  const { selected, ...rest } = selection;
  expect({ selectedRules: selected, ...rest }).toEqual(printed);
  const { selectedRules, total, tokens } = printed;
  expect([selectedRules.length, total]).toEqual([11, 13]);
  expect(tokens.selected).toBeLessThan(tokens.all);
  expect(selectedRules).toContainEqual({
    id: "JOB-001",
    source: "standards/checklists/service.md",
    text: "Running a job twice with the same input has the effect of running it once.",
    because: "Path background-job, because of src/routes/cart.ts",
    hardBlocker: false,
    owner: "conventions",
  });
  expect(server.requests.map(({ role }) => role)).toEqual(["matcher", "matcher"]);
  const text = renderSelection(selection);
  expect(text).toMatch(/Path endpoint, because of src\/routes\/cart\.ts\n +AZ-001 /);
  expect(text).toContain("11 of 13 rules");
});

test("`rules lint` names each fault with its file and line", async () => {
  const repository = createRepository({ "src/a.ts": CODE });
  repository.write({
    ".inquest/config.yml": "ignore:\n  - rule: ZZ-009\n    paths: gone/**\n    reason: old\n",
    ".inquest/checklists/a.md": `---
sections:
  Tseting: { roles: test }
  Style: { paths: ["src/**", "lib/**"] }
---
## Testing
- [ ] **AB-001** — One
- [ ] **AB-001** — Two
## Style
- [ ] No id here
\`\`\`
- [ ] **AB-001** — Only an example
\`\`\`
`,
    ".inquest/checklists/b.md": "Be tidy.\n",
    ".inquest/paths/p.md":
      "---\nprimary: src/**\ncovers: [Stlye]\n---\n- AB-001 One\n- AB-404 Lost\n",
    ".inquest/paths/q.md": "# Nothing\n",
    ".cursor/rules/old.mdc": "---\nglobs: *.coffee\n---\nUse arrows.\n",
  });

  expect(await faultsIn(repository)).toEqual(
    [
      /old.mdc:2: dead glob "\*\*\/\*.coffee"/,
      /a.md:3: no section .* "Tseting". Did you mean "Testing"/,
      /a.md:4: dead glob "lib\/\*\*"/,
      /a.md:8: duplicate id AB-001, first used at .*a.md:7/,
      /a.md:10: this rule has no id/,
      /b.md:1: .* the whole file is one rule/,
      /config.yml:2: unknown id ZZ-009/,
      /config.yml:3: dead glob "gone\/\*\*"/,
      /p.md:3: unknown section "Stlye". Did you mean "Style"/,
      /p.md:6: unknown id AB-404/,
      /q.md:1: malformed path: it lists no rules/,
      /q.md:1: malformed path: it has no trigger/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test("`rules lint` goes on past files that a review would stop at", async () => {
  const repository = createRepository({
    ".inquest/config.yml": "levle: low\n",
    ".inquest/exclusions.json": '{\n  "patterns": [\n    { "glob": "a" }\n  ]\n}\n',
    ".inquest/paths/a.md": "---\nprimary:\n  - role: test\n---\n- AB-001 One\n",
    ".inquest/paths/b.md": "---\nprimary: always\n- AB-001 One\n",
  });

  const { code, stdout } = await inquest(repository, ["rules", "lint"]);

  expect(code).toBe(1);
  expect(stdout).toBe(`.inquest/config.yml:1: unknown key "levle". Did you mean "level"?
.inquest/exclusions.json:3: patterns[0].reason is missing, or is not text
.inquest/paths/a.md:3: unknown key "primary.role". Did you mean "roles"?
.inquest/paths/b.md:1: the front matter that starts here never ends. Close it with a line of ---.

4 faults.
`);
});

test("the example pack and this repository's own rules pass lint", async () => {
  const sources = Object.keys({ ...shipped("src", "src"), ...shipped("prompts", "prompts") });
  const own = Object.fromEntries(sources.map((path) => [path, ""]));
  const projects = [withExamplePack(), { ...own, ...shipped(".inquest", ".inquest") }];

  for (const files of projects) {
    expect(await faultsIn(createRepository(files))).toEqual([]);
  }
});
