import { expect, test } from "vitest";
import { finderAnswer } from "../support/answers.js";
import { cartRepository, offByOne } from "../support/cart.js";
import { reviewIn } from "../support/inquest.js";
import { lintRules, rulesFor } from "../support/internals.js";
import { startModelServer } from "../support/model-server.js";

const CONTRIBUTING = `# Help desk

KEEP Amounts are whole cents.

DROP Come and talk to us on Discord.

Firmar el acuerdo
-----------------

DROP Envía el formulario.

## 🚀 Getting started

### Step 1

DROP Fetch the sources.

\`\`\`sh
# Code style
DROP
\`\`\`

### Naming

KEEP A file is named for its job.

## Pull requests

- DROP Keep them small.
- KEEP New functions must have a comment.

## 发布流程

DROP 打上标签。

## Money

KEEP Round only once.
`;

const AGENTS = `See @REVIEW.md

## Build

DROP Run make.

KEEP Never edit the generated folder.

## Workflow

KEEP Never:

- KEEP use eval

## Deployment

KEEP Forbidden:

- KEEP Catch exceptions in handlers

## Releasing locks and other patterns

KEEP A lock is released in a finally block.
`;

const CODERABBIT = `language: de
reviews:
  path_instructions:
    - path: "src/**/*.{js,mjs}"
      instructions: |
        KEEP Totals are pure.
    - path: "docs/**"
      instructions: DROP Write plainly.
    - path: "src/**"
`;

const points = (count: number) =>
  Array.from({ length: count }, (_, n) => `- Point ${n}: keep module ${n} small and named.\n`).join(
    "",
  );

test("only the text about code is loaded, from each tool's files", async () => {
  const files = {
    "CONTRIBUTING.md": CONTRIBUTING,
    "AGENTS.md": AGENTS,
    "REVIEW.md": "Be brief.\n\n## Releases\n\nKEEP A file for reviewers is loaded whole.\n",
    ".coderabbit.yml": CODERABBIT,
    "src/.cursor/BUGBOT.md": "KEEP Loops stay in bounds.\n",
    "web/.cursor/BUGBOT.md": "DROP Pages are static.\n",
  };
  const ownRules = {
    ".coderabbit.yaml": CODERABBIT.replace("KEEP", "DROP"),
    ".cursor/BUGBOT.md": "DROP\n",
  };

  const repository = cartRepository(files);
  repository.commit(ownRules);
  const { cwd, env } = repository;

  const { selected, notes } = await rulesFor({ cwd, env });

  const marked = (text: string) => (text.match(/(?:KEEP|DROP).*/g) ?? []).sort();
  const expected = marked(Object.values(files).join("")).filter((line) => line.startsWith("KEEP"));
  expect(marked(selected.map(({ text }) => text).join("\n"))).toEqual(expected);
  expect(notes).toEqual([expect.stringContaining(".coderabbit.yml:9: not loaded")]);
});

test("broken CodeRabbit settings are a fault for lint, and do not stop a review", async () => {
  const { cwd, env } = cartRepository({ ".coderabbit.yaml": "reviews: [\n" });
  expect((await reviewIn({ cwd, env })).status).toBe("checks-only");
  expect(JSON.stringify(await lintRules({ cwd, env }))).toContain("not valid YAML");
});

test("rules that overflow the window are spread over tasks, and each is answered once", async () => {
  const server = await startModelServer();
  const repository = cartRepository({ "AGENTS.md": points(1500) });

  const report = await reviewIn(repository, {
    ...server.options,
    level: "low",
    contextWindow: 16_384,
  });

  const finders = server.requests.filter(({ role }) => role === "finder");
  expect(finders.length).toBeGreaterThan(1);
  expect(finders.flatMap(({ brief }) => brief.match(/^.*Point \d+:/gm) ?? [])).toHaveLength(1500);
  expect(new Set(report.rules.map(({ verdict }) => verdict))).toEqual(new Set(["pass"]));
  expect(report.status).toBe("complete");
});

test("a verifier gets the broken sentence, and a file's path silences all its rules", async () => {
  const sentence = "- A loop stops before the length of its array.";
  const broken = offByOne({
    rule: "AGENTS.md#2",
    why: 'It says "a loop stops before the length".',
  });
  const server = await startModelServer((asked) =>
    asked.role === "finder" ? finderAnswer(asked, [broken]) : undefined,
  );
  const rules = {
    "AGENTS.md": `## In carts\n${points(150)}### Loops\nCheck that:\n${sentence}\n- Except in tests.\n`,
  };
  const options = { ...server.options, level: "low" } as const;

  const report = await reviewIn(cartRepository(rules), options);

  const { brief } = server.requests.find(({ role }) => role === "verifier")!;
  expect(report.findings[0]?.rule?.text).toBe(
    `In carts > Loops:\nCheck that:\n${sentence}\n- Except in tests.`,
  );
  expect([brief.includes(sentence), brief.includes("Point")]).toEqual([true, false]);

  const config = "ignore:\n  - rule: AGENTS.md\n    reason: Out of date\n";
  const silenced = await reviewIn(
    cartRepository({ ...rules, ".inquest/config.yml": config }),
    options,
  );
  expect(silenced.dropped.map(({ by }) => by)).toEqual(["memory"]);
});
