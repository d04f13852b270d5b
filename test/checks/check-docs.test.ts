import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { reviewIn } from "../support/inquest.js";
import { createRepository } from "../support/repository.js";

test("docs/checks.md has one row for each check that a review lists, and no other", async () => {
  const page = readFileSync(new URL("../../docs/checks.md", import.meta.url), "utf8");
  const documented = page.match(/(?<=^\| )[A-Z]+-\d\d(?= \|)/gm) ?? [];
  const { checks } = await reviewIn(createRepository({ "a.txt": "a" }, { "a.txt": "b" }));

  expect(documented.toSorted()).toEqual(checks.map(({ id }) => id).toSorted());
});
