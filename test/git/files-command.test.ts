import { expect, test } from "vitest";
import { inquest } from "../support/inquest.js";
import { createRepository } from "../support/repository.js";

const EXCLUSIONS = ".inquest/exclusions.json";
const OWN = { glob: "docs/api/**", reason: "Written by the documentation tool" };

test("`files` prints the file set of a scope, or of the paths on stdin", async () => {
  const repository = createRepository(
    { [EXCLUSIONS]: JSON.stringify({ patterns: [OWN] }), "made.go": "// @generated\n" },
    { "a.ts": "a\n", "docs/api/a.md": "a\n" },
  );
  const input = './a.ts\r\n\r\n"caf\\303\\251.ts"\nyarn.lock\n.env\nmade.go\na.ts';
  const [scoped, given] = await Promise.all([
    inquest(repository, ["files", "--commit", "HEAD"]),
    inquest(repository, ["files", "--stdin"], { input }),
  ]);
  expect(scoped.code).toBe(0);
  expect(scoped.json()).toEqual({
    reviewed: ["a.ts"],
    excluded: [{ path: "docs/api/a.md", reason: OWN.reason, pattern: OWN.glob }],
    skipped: [],
    total: 2,
    patternsSource: `built-in + ${EXCLUSIONS}`,
    patternCount: expect.toSatisfy((patterns) => patterns > 1),
  });
  expect(given.json()).toMatchObject({
    reviewed: ["a.ts", "café.ts"],
    excluded: [{ path: "yarn.lock" }, { pattern: "secret" }, { pattern: "generated-header" }],
    total: 5,
  });
});

test("`files` with a broken list excludes nothing, says why, and exits 2", async () => {
  const repository = createRepository({ [EXCLUSIONS]: '{"patterns": [{"glob": "docs/**"}]}' });
  const result = await inquest(repository, ["files", "--stdin"], { input: "yarn.lock\n" });
  expect(result.json()).toMatchObject({ reviewed: ["yarn.lock"], excluded: [], patternCount: 0 });
  expect(result.stderr).toContain("patterns[0].reason is missing");
  expect(result.code).toBe(2);
});
