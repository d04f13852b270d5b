import { expect, test } from "vitest";
import { reviewIn } from "../support/inquest.js";
import { loadProjectConfig, loadUserConfig } from "../support/internals.js";
import { clearedEnvironment, createRepository, writeFiles } from "../support/repository.js";
import { CODE, LAST_COMMIT } from "./projects.js";

const CONFIG = ".inquest/config.yml";
const MB = 1024 * 1024;

function load(files: Record<string, string>) {
  const texts = new Map(Object.entries(files));
  return loadProjectConfig({ list: async () => [...texts.keys()], read: async () => texts });
}

async function refusal(attempt: Promise<unknown>) {
  const error = await attempt.then(
    () => expect.unreachable("It was accepted"),
    (thrown) => thrown,
  );
  expect(error.name).toBe("UsageError");
  return `${error.message} | ${error.remedy}`;
}

test("a config as people write it reads as the clean one", async () => {
  const clean = `failOn: high
ignore:
  - { check: SEC-01, rule: AB-001, paths: ["test/**", "docs/**/*.{md,txt}"], reason: "404" }
thresholds: { fileLines: 400, severity: { design: low } }
slugs: [a, b]
checks: { routes: { X: line-scan } }
`;
  const untidy = `\uFEFF---\r
failOn:\u00A0High\r
commands:\r
ignore:\r
  check: sec-01\r
  rule: ab-001\r
  paths: ./test/, docs\\**\\*.{md,txt}\r
  reason: 404\r
thresholds: { fileLines: "400", severity: { design: LOW } }\r
slugs: A, b\r
checks: { routes: { X: Line scan } }`;

  const expected = await load({ [CONFIG]: clean });
  expect(expected.config.ignore[0]!.paths).toEqual(["test/**", "docs/**/*.{md,txt}"]);
  expect(await load({ ".inquest/Config.yaml": untidy })).toEqual(expected);
});

test.each([
  ["level: low\nfailsOn: high", /:2: unknown key "failsOn" \| Did you mean "failOn"/],
  ["fail-on: high", /:1: unknown key "fail-on" \| Did you mean "failOn"/],
  ["commands:\n\n  tsetFile: x", /:3: unknown key "commands.tsetFile" \| .*"testFile"/],
  ["\nfailOn: hihg", /:2: "failOn" cannot be "hihg" \| Did you mean "high"/],
  ["level: 3", /:1: "level" cannot be "3" \| Use one of: auto, inline/],
  ["ignore:\n- { slug: a, reason: b }\n- slug: c", /:3: "ignore.reason" is missing/],
  ["ignore:\n- reason: all of it", /:2: "ignore" has a bad value \| Say what it silences/],
  ["ignore:\n- slug: a\n  reason: b\n  since: 1/2/2026", /:4: "ignore.since" .* year-month-day/],
  ["thresholds: { fileLines: many }", /:1: "thresholds.fileLines" .* whole number/],
  ["commands: npm test", /:1: "commands" has a bad value \| Write "key: value"/],
  ["stackNotes:\n- paths: **/*.ts", /:2: .*YAML.* \| Put quotes/],
  ["stackNotes:\n- text: a\n  paths: !docs/**", /:3: .*YAML.* \| Put quotes/],
  ["level: low\nlevel: high", /:2: .* \| Keep one/],
  ["commands:\n\tcheck: x", /:2: .* \| Indent with spaces/],
  ["just words", /:1: this is not a map of settings/],
  ["model: openai:x", /:1: unknown key "model" \| .*never come from a repository.*config\.yml/],
  ["baseUrl: http://localhost", /never come from a repository/],
  ["api_key: abc", /never come from a repository/],
  ["\nextends: pakc", /:2: "extends" names "pakc".* \| Did you mean "pack"/],
  ["extends: ../../elsewhere", /:1: "extends" names .* \| Name a folder of this repository/],
  ["extends: pack", /^pack\/config.yml:1: .* circle: .inquest → pack → .inquest/],
])("%j is refused with its line and a remedy", async (text, message) => {
  const files = { [CONFIG]: text, "pack/config.yml": "extends: .inquest" };
  expect(await refusal(load(files))).toMatch(message);
});

test("packs merge beneath what extends them, each once", async () => {
  const { config, given, folders } = await load({
    [CONFIG]: "extends: [./packs/web/, packs/api]\nlevel: high\ndimensions: { name: a, owns: own }",
    "packs/web/config.yml": "extends: ../base\nslugs: web\ncommands: { check: web }",
    "packs/api/config.yml": "extends: packs/base\nthresholds: { severity: { reuse: high } }",
    "packs/base/config.yml": `level: low
failOn: medium
slugs: base
commands: { check: base, testFile: base }
ignore: { slug: a, reason: b }
dimensions: [{ name: a, owns: base }, { name: b, owns: base }]
thresholds: { fileLines: 9, severity: { design: low } }
checks: { commands: { name: lint, run: lint, format: SARIF } }`,
  });

  expect(folders).toEqual(["packs/base", "packs/web", "packs/api", ".inquest"]);
  expect(given).not.toContain("debtWeights");
  expect(config).toEqual({
    level: "high",
    failOn: "medium",
    commands: { check: "web", testFile: "base" },
    ignore: [{ slug: "a", reason: "b" }],
    dimensions: [
      { name: "b", owns: "base" },
      { name: "a", owns: "own" },
    ],
    stackNotes: [],
    thresholds: { fileLines: 9, functionLines: 60, severity: { design: "low", reuse: "high" } },
    debtWeights: { critical: 8, high: 4, medium: 2, low: 1 },
    slugs: ["base", "web"],
    checks: {
      commands: [{ name: "lint", run: "lint", format: "sarif", timeoutSeconds: 120 }],
      routes: {},
      scan: "repository",
      baselines: {},
    },
  });
});

test("the user's config may be UTF-16, and its paths become absolute", async () => {
  const env = clearedEnvironment();
  const text = "\uFEFFmodel: ollama:qwen3\r\ntrusted: ~/shop\r\nrules: [mine.md]\r\n";
  writeFiles(env.XDG_CONFIG_HOME!, { "inquest/config.yml": Buffer.from(text, "utf16le") });

  expect(await loadUserConfig(env)).toEqual({
    model: "ollama:qwen3",
    models: {},
    endpoints: {},
    trusted: [`${env.HOME}/shop`],
    rules: [`${env.XDG_CONFIG_HOME}/inquest/mine.md`],
    sandbox: { read: [], env: [] },
  });
});

test.each([
  ["endpoints:\n  ollama: { baseUrl: localhost:1 }", /:2: "endpoints.ollama.baseUrl" .* whole URL/],
  ["endpoints: { a: { apiKey: hush-1 } }", /:1: unknown key .* from the environment only/],
  ["endpoints: { a: { keyVariable: hush-1 } }", /:1: .* not the key itself/],
  ["models:\n  gaps: a:b\n  verifer: a:b", /:3: unknown key "models.verifer" .*"verifier"/],
  ["```yaml\nmodel: codex\n```\n", /:1: .* Markdown code fence/],
  ["failOn: low", /put it in \.inquest\/config\.yml/],
  ["#".repeat(MB + 1), /limit of 1 MB/],
])("user config %# is refused, without repeating a key", async (text, message) => {
  const env = clearedEnvironment();
  writeFiles(env.XDG_CONFIG_HOME!, { "inquest/config.yml": text });
  const said = await refusal(loadUserConfig(env));
  expect(said).toMatch(message);
  expect(said).not.toContain("hush");
});

test("a review takes its settings from the config, and stops at a bad or oversized one", async () => {
  const saved = Buffer.from("\uFEFFfailOn: Medium\r\n", "utf16le");
  const repository = createRepository({ [CONFIG]: saved }, { "a.ts": CODE });
  const review = () => reviewIn(repository, { scope: LAST_COMMIT });
  // Having no rules is not an error either.
  expect(await review()).toMatchObject({ gate: { failOn: "medium" }, rules: [], exitCode: 0 });

  repository.write({ [CONFIG]: "#".repeat(MB), "AGENTS.md": "a".repeat(MB + 1) });
  expect(await refusal(review())).toMatch(/^AGENTS\.md:1: .*limit of 1 MB/);
  repository.write({ [CONFIG]: "#".repeat(6 * MB), "AGENTS.md": null });
  expect(await refusal(review())).toMatch(/^\.inquest\/config\.yml:1: .*limit of 1 MB/);
});
