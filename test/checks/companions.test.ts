import { beforeAll, describe, expect, test } from "vitest";
import { type Case, json, reviewCases, type Reviewed } from "./side-by-side.js";

describe("REF-04", () => {
  const lines =
    (write: (key: string) => string, head = "", tail = "") =>
    (keys: string[]) =>
      `${head}${keys.map((key) => `${write(key)}\n`).join("")}${tail}`;
  const asJson = (keys: string[]) =>
    json({ menu: Object.fromEntries(keys.map((key) => [key, "text"])) });
  const FORMATS: [string, string, (keys: string[], path: string) => string][] = [
    ["locales/en.json", "locales/pt-BR.json", asJson],
    ["i18n/en/app.json", "i18n/de/app.json", asJson],
    [
      "en.yml",
      "de.yml",
      (keys, path) => lines((key) => `  ${key}: text`, `${path.slice(0, 2)}:\n`)(keys),
    ],
    ["active.en.toml", "active.de.toml", lines((key) => `${key} = "text"`)],
    ["messages.properties", "messages_de.properties", lines((key) => `${key}=text`)],
    [
      "values/strings.xml",
      "values-de/strings.xml",
      lines((key) => `<string name="${key}">text</string>`),
    ],
    ["Text.resx", "Text.de.resx", lines((key) => `<data name="${key}"><value>text</value></data>`)],
    ["en.lproj/App.strings", "de.lproj/App.strings", lines((key) => `"${key}" = "text";`)],
    ["en/app.ftl", "de/app.ftl", lines((key) => `${key} = text`)],
    ["lang/en.ts", "lang/de.ts", lines((key) => `  ${key}: "text",`, "export default {\n", "};\n")],
    [
      "lang/en/app.php",
      "lang/de/app.php",
      lines((key) => `  '${key}' => 'text',`, "<?php return [\n", "];\n"),
    ],
  ];
  const BASE = ["open", "close"];
  const MORE = [...BASE, "save"];
  const pair = ([first, second, write]: (typeof FORMATS)[number], a: string[], b: string[]) => ({
    [first]: write(a, first),
    [second]: write(b, second),
  });
  const tables = (a: string[], b: string[]) => pair(FORMATS[0]!, a, b);
  const cases: (Case & { name: string; key?: string })[] = [
    ...FORMATS.flatMap((format) => {
      const before = pair(format, BASE, BASE);
      return [
        {
          name: `${format[0]}: added to one`,
          before,
          after: pair(format, MORE, BASE),
          key: "save",
        },
        {
          name: `${format[0]}: removed from one`,
          before,
          after: pair(format, BASE, ["open"]),
          key: "close",
        },
        { name: `${format[0]}: added to both`, before, after: pair(format, MORE, MORE) },
      ];
    }),
    {
      name: "the other table lagged already",
      before: tables(BASE, ["open"]),
      after: tables(MORE, ["open"]),
    },
    {
      name: "one of two lagging tables catches up",
      before: { ...tables(MORE, BASE), "locales/fr.json": asJson(BASE) },
      after: tables(MORE, MORE),
    },
    {
      name: "a plural form that one language needs",
      before: tables(["item_one"], ["item_one"]),
      after: tables(["item_one"], ["item_one", "item_few"]),
    },
    {
      name: "names that are no languages",
      before: pair(["db.json", "ui.json", asJson], BASE, BASE),
      after: { "db.json": asJson(MORE) },
    },
    {
      name: "a translation service fills the others in",
      before: { ...tables(BASE, BASE), "crowdin.yml": "files: []\n" },
      after: tables(MORE, BASE),
    },
  ];
  let reviewed: Reviewed;
  beforeAll(async () => {
    reviewed = await reviewCases(cases);
  });

  test.each(cases.map((row, index) => ({ ...row, index })))("$name", ({ index, key }) => {
    const expected = key ? [{ severity: "low", quote: expect.stringContaining(key) }] : [];
    expect(reviewed.findings(index, "REF-04")).toMatchObject(expected);
  });
});

describe("GIT-03", () => {
  const OLD = "add_column('orders', 'total')\n";
  const NEW = "add_column('orders', 'sum')\n";
  const edit = (path: string, after: string | null, verb?: string) => ({
    path,
    before: { [path]: OLD },
    after: { [path]: after },
    verb,
  });
  const rows = [
    edit("db/migrate/20240101120000_total.rb", NEW, "edited"),
    edit("shop/migrations/0002_total.py", NEW, "edited"),
    edit("store/migrations/init.sql", NEW, "edited"),
    edit("prisma/migrations/20240101_total/migration.sql", NEW, "edited"),
    edit("alembic/versions/ae1027a6acf3_total.py", NEW, "edited"),
    edit("sql/V2__total.sql", `-- Totals\n${OLD}`, "edited"),
    edit("schema/000002_total.up.sql", null, "deleted"),
    edit(
      "shop/migrations/0003_total.py",
      '# Totals\nadd_column(\n    "orders",\n    "total",\n)\n',
    ),
    edit("shop/migrations/__init__.py", NEW),
    edit("src/migrations/runner.ts", NEW),
    edit("drizzle/migrations/meta/0001_snapshot.json", NEW),
    edit("docs/migration/001-upgrade.md", NEW),
    edit("tests/migrations/0002_total.py", NEW),
    {
      path: "a new one",
      before: {},
      after: { "migrations/0004_new.sql": "select 4;\n" },
      verb: undefined,
    },
  ].map((row, index) => ({ ...row, index }));
  let reviewed: Reviewed;
  beforeAll(async () => {
    reviewed = await reviewCases(rows);
  });

  test.each(rows)("$path", ({ index, verb }) => {
    const expected = verb ? [{ summary: expect.stringContaining(verb) }] : [];
    expect(reviewed.leads(index, "GIT-03")).toMatchObject(expected);
  });
});
