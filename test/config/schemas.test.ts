import { readdirSync, readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { jsonSchemas, packagePath } from "../support/internals.js";

const read = (path: string) => readFileSync(packagePath(path), "utf8");
const validator = (name: string) => new Ajv().compile(JSON.parse(read(`schemas/${name}`)));

test("schemas/ is current (if not, run `npm run schemas`)", () => {
  const names = readdirSync(packagePath("schemas"));
  const published = Object.fromEntries(names.map((name) => [name, read(`schemas/${name}`)]));
  expect(published).toEqual(Object.fromEntries(jsonSchemas()));
});

test("the schemas accept the documented and shipped configs, and refuse a misspelt key", () => {
  const blocks = [...read("docs/settings.md").matchAll(/```yaml\n([^]*?)```/g)];
  const [project, user] = blocks.map(([, text]) => parse(text!));
  const shipped = [".inquest/config.yml", "examples/rule-pack/config.yml"].map(read);

  const isProjectConfig = validator("config.schema.json");
  for (const config of [project, ...shipped.map((text) => parse(text))]) {
    expect(isProjectConfig(config), JSON.stringify(isProjectConfig.errors)).toBe(true);
  }
  expect(isProjectConfig({ failsOn: "high" })).toBe(false);
  expect(validator("user-config.schema.json")(user)).toBe(true);
});

test.each(["config.schema.json", "user-config.schema.json"])(
  "docs cover each key of %s",
  (name) => {
    const keys = Object.keys(JSON.parse(read(`schemas/${name}`)).properties);
    const page = read("docs/settings.md");
    expect(keys.filter((key) => !page.includes(`| \`${key}`))).toEqual([]);
  },
);
