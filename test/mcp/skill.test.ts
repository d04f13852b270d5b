import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createProgram } from "../support/internals.js";

const skill = readFileSync(new URL("../../skills/inquest/SKILL.md", import.meta.url), "utf8");

test("the skill keeps to the Agent Skills format, and is short", () => {
  const { name, description } = parse(skill.split("---\n")[1]!);
  expect(name).toBe("inquest");
  expect(description.length).toBeLessThanOrEqual(1024);
  expect(skill.split("\n").length).toBeLessThan(100);
});

test("the skill names only flags that host mode has", () => {
  const host = createProgram().commands.find((command) => command.name() === "host")!;
  const known = host.commands.flatMap(({ options }: Command) => options.map(({ long }) => long));
  const named = skill.replace("npx --no", "").match(/--[a-z][a-z-]+/g)!;
  expect(named.filter((flag) => !known.includes(flag))).toEqual([]);
  expect(named).toEqual(expect.arrayContaining(["--single-context", "--fix", "--loop", "--prove"]));
});
