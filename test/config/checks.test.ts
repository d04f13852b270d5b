import { symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { inquest, reviewIn } from "../support/inquest.js";
import { packagePath, type Report } from "../support/internals.js";
import { createRepository, scratchFolder, writeFiles } from "../support/repository.js";
import { CODE, faultsIn, LAST_COMMIT, withExamplePack } from "./projects.js";

const CONFIG = ".inquest/config.yml";

/** A check that forbids calls of the function that it is named after. */
function forbid(name: string, more = "severity: error") {
  const text = `id: ${name}
language: TypeScript
message: ${name} is called with $ARGUMENT
rule: { pattern: ${name}($ARGUMENT) }
examples:
  invalid: ${name}(1)
  valid: other(1)
${more}
`;
  return { [`.inquest/checks/${name}.yml`]: text };
}

function commands(...entries: object[]) {
  return { [CONFIG]: JSON.stringify({ checks: { commands: entries } }) };
}

function statuses({ checks }: Report) {
  const own = checks.filter(({ id }) => !/^(INJ|SEC|REF|DEL|TEST|GIT|DEP)-/.test(id));
  return Object.fromEntries(own.map(({ id, status }) => [id, status]));
}

const detail = (report: Report, id: string) => report.checks.find((row) => row.id === id)?.detail;
const findings = (report: Report) =>
  report.findings
    .map(({ source, file, line, severity }) => `${source} ${file}:${line} ${severity}`)
    .sort();
const leads = (report: Report) =>
  report.leads.map(({ check, file, line }) => `${check} ${file}:${line}`).sort();

test("a change answers for its own lines, and for others only above a baseline", async () => {
  const baseline = (count: number) => ({ count, date: "2026-12-01" });
  const baselines = {
    above: baseline(1),
    drifted: baseline(0),
    moved: baseline(1),
    below: baseline(3),
    gone: baseline(2),
  };
  const repository = createRepository(
    {
      [CONFIG]: JSON.stringify({
        checks: { baselines, routes: { ban: "state", banned: "security" } },
      }),
      ...Object.assign(
        {},
        ...["banned", "old", "clean", "drifted", "moved", "below"].map((name) => forbid(name)),
      ),
      ...forbid("above", ""),
      ...forbid("doubtful", ""),
      ...forbid("noted", "severity: Hint"),
      ...forbid("elsewhere", "severity: error\nfiles: src/**\nignores: src/new.ts"),
      "src/old.ts": "banned(0);\nold(0);\nabove(0);\ndrifted(0);\nbelow(0);\n",
      "src/edited.ts": "old(1);\nmoved(0);\n",
    },
    {
      "src/edited.ts": `old(1);\n${CODE}`,
      "src/new.ts": "banned(7);\ndoubtful(1);\nnoted(1);\nabove(1);\nmoved(0);\nelsewhere(1);\n",
      "src/new.py": "banned(1)\n",
    },
  );
  const report = await reviewIn(repository, { scope: LAST_COMMIT });
  expect(statuses(report)).toEqual({
    above: "fail",
    banned: "fail",
    below: "warn",
    clean: "pass",
    doubtful: "warn",
    drifted: "fail",
    elsewhere: "pass",
    gone: "warn",
    moved: "warn",
    noted: "info",
    old: "info",
  });
  expect(findings(report)).toEqual([
    "above src/new.ts:4 high",
    "banned src/new.ts:1 high",
    "drifted src/old.ts:4 high",
  ]);
  expect(report.findings.find(({ source }) => source === "banned")).toMatchObject({
    summary: "banned is called with 7",
    quote: "banned(7);",
    category: "security",
    blocking: true,
  });
  expect(leads(report)).toEqual(["doubtful src/new.ts:2", "moved src/new.ts:5"]);
  expect(report.notes.filter((note) => note.includes("baseline"))).toEqual([
    expect.stringMatching(/below has 1 match, below the baseline of 3 from 2026-12-01. Confirm/),
    expect.stringMatching(/gone has 0 matches/),
  ]);

  repository.write({ [CONFIG]: JSON.stringify({ checks: { baselines, scan: "change" } }) });
  const narrow = await reviewIn(repository, { scope: LAST_COMMIT, debt: true, full: true });
  expect(statuses(narrow)).toMatchObject({
    drifted: "pass",
    below: "pass",
    noted: "warn",
    old: "warn",
  });
  expect(leads(narrow)).toContain("noted src/new.ts:3");
});

test("a pack's checks run, a project can switch one off, and a change cannot", async () => {
  const query = { "src/orders.js": 'export const all = "SELECT * FROM orders";\n' };
  const off = "id: no-select-star\nseverity: off\n";
  const repository = createRepository(withExamplePack(), {
    ...query,
    ".inquest/checks/off.yml": off,
  });
  expect(leads(await reviewIn(repository, { scope: LAST_COMMIT }))).toEqual([
    "no-select-star src/orders.js:1",
  ]);
  expect(statuses(await reviewIn(repository, { scope: LAST_COMMIT, trustConfig: true }))).toEqual(
    {},
  );
});

test("a plain ast-grep rule is refused with the form that its examples take", async () => {
  const rule = "id: a\nlanguage: TypeScript\nmessage: No\nrule: { pattern: a() }\n";
  const repository = createRepository({ ".inquest/checks/a.yml": rule });
  expect(await faultsIn(repository)).toEqual([
    expect.stringMatching(/missing.*"invalid".*"valid"/),
  ]);
});

test("a check that its examples refute is listed by lint, and makes a review incomplete", async () => {
  const edit = (name: string, from: string, to: string) =>
    Object.fromEntries(
      Object.entries(forbid(name)).map(([path, text]) => [path, text.replace(from, to)]),
    );
  const repository = createRepository({ "a.ts": CODE });
  repository.write({
    ...edit("blind", "invalid: blind(1)", "invalid: blind(1, 2)"),
    ...edit("eager", "valid: other(1)", "valid: eager(2)"),
    ...edit("foreign", "TypeScript", "Cobol"),
    ...edit("refused", "pattern:", "kind:"),
  });
  const report = await reviewIn(repository);
  expect(statuses(report)).toEqual({
    blind: "error",
    eager: "error",
    foreign: "error",
    refused: "error",
  });
  expect(report).toMatchObject({ status: "incomplete", exitCode: 3 });

  repository.write({
    ...edit("twin", "id: twin", "id: blind"),
    ...edit("typo", "message", "mesage"),
  });
  await expect(reviewIn(repository)).rejects.toThrow(/twin.yml:1: duplicate id blind/);
  const faults = await faultsIn(repository);
  expect(faults.map((fault) => fault.replace(".inquest/checks/", ""))).toEqual([
    "blind.yml:6: check blind misses this invalid example.",
    "eager.yml:7: check eager matches this valid example.",
    expect.stringMatching(/^foreign.yml:4: .*no grammar for "Cobol"/),
    expect.stringMatching(/^refused.yml:4: check refused cannot run: .*kind/i),
    expect.stringMatching(/^twin.yml:1: duplicate id/),
    expect.stringMatching(/^typo.yml:3: unknown key "mesage".*"message"/),
  ]);
});

test("commands are read in each format, and one that breaks is unknown", async () => {
  const at = (uri: string) => [
    { physicalLocation: { artifactLocation: { uri }, region: { startLine: 1 } } },
  ];
  const result = (ruleId: string, more: object) => ({
    ruleId,
    message: { text: ruleId },
    locations: at("src/my%20file.ts"),
    ...more,
  });
  const outputs = {
    sarif: {
      runs: [
        {
          tool: { driver: { rules: [{ id: "S1", defaultConfiguration: { level: "error" } }] } },
          results: [
            result("S1", {}),
            result("S2", {}),
            result("S3", { suppressions: [{ kind: "inSource" }] }),
            result("S4", { level: "error", locations: at("old.ts") }),
          ],
        },
      ],
    },
    rdjson: {
      severity: "ERROR",
      diagnostics: [
        {
          message: "m",
          code: { value: "R1" },
          location: { path: "./src/my file.ts", range: { start: { line: 1 } } },
        },
      ],
    },
    status: {
      A1: { status: "PASS" },
      A2: { status: "fail", count: 2, locations: ["old.ts:1", "src/my file.ts:1:export const"] },
      A3: { status: "fail", message: "No licence file" },
      A4: { status: "error", message: "No database" },
      A5: { status: "warn", locations: [{ file: "src/my file.ts" }] },
    },
  };
  const repository = createRepository(
    {
      ...commands(
        ...Object.keys(outputs).map((format) => ({
          name: format,
          format,
          run: `echo banner; cat ${format}.json; echo; echo Done in 1s.; exit 1`,
        })),
        { name: "absent", format: "sarif", run: "no-such-linter" },
        { name: "mute", format: "rdjson", run: "true" },
        { name: "crashed", format: "status", run: "echo {}; echo out of memory >&2; exit 2" },
        { name: "mistaken", format: "rdjson", run: "cat sarif.json" },
        { name: "slow", format: "status", run: "sleep 60", timeoutSeconds: 1 },
      ),
      ...Object.fromEntries(
        Object.entries(outputs).map(([name, output]) => [`${name}.json`, JSON.stringify(output)]),
      ),
      "old.ts": CODE,
    },
    { "src/my file.ts": CODE },
  );
  const report = await reviewIn(repository, { scope: LAST_COMMIT, allowCommands: true });
  expect(statuses(report)).toEqual({
    sarif: "pass",
    S1: "fail",
    S2: "warn",
    S4: "info",
    rdjson: "pass",
    R1: "fail",
    status: "pass",
    A1: "pass",
    A2: "fail",
    A3: "fail",
    A4: "error",
    A5: "warn",
    absent: "error",
    mute: "error",
    crashed: "error",
    mistaken: "error",
    slow: "error",
  });
  expect(findings(report)).toEqual([
    "A2 src/my file.ts:1 high",
    "A3 (A3):1 high",
    "R1 src/my file.ts:1 high",
    "S1 src/my file.ts:1 high",
  ]);
  expect(leads(report)).toEqual(["A5 src/my file.ts:1", "S2 src/my file.ts:1"]);
  expect(detail(report, "crashed")).toMatch(/exited with 2.*out of memory/);
  expect(detail(report, "slow")).toMatch(/stopped after 1 second/);
  expect(report.status).toBe("incomplete");
});

test("a command runs only when allowed, on the head, with the base's script and no key", async () => {
  const script = `echo "{\\"SEEN\\": {\\"status\\": \\"info\\", \\"message\\": \\"$(git grep -h . -- word.txt) [$OPENAI_API_KEY$GH_TOKEN$LLM_LOGIN] $PLAIN $UV_NO_SYNC\\"}}"; touch litter\n`;
  const repository = createRepository(
    {
      ...commands({ name: "probe", format: "status", run: "sh .inquest/probe.sh" }),
      ".inquest/probe.sh": script,
      "word.txt": "base\n",
    },
    { "word.txt": "head\n", ".inquest/probe.sh": "echo {}\n" },
  );
  repository.write({ "word.txt": "disk\n" });
  const options = {
    scope: LAST_COMMIT,
    env: { OPENAI_API_KEY: "a", GH_TOKEN: "b", LLM_LOGIN: "c", PLAIN: "kept" },
  };
  const unasked = await reviewIn(repository, options);
  expect(statuses(unasked)).toEqual({ probe: "not-run" });
  expect(unasked.exitCode).toBe(0);

  writeFiles(repository.env.XDG_CONFIG_HOME!, {
    "inquest/config.yml": `trusted: ${repository.cwd}/\nendpoints: { compatible: { keyVariable: LLM_LOGIN } }\n`,
  });
  const { checks } = await reviewIn(repository, options);
  expect(checks.find(({ id }) => id === "SEEN")?.title).toBe("head [] kept 1");
  expect(repository.git("status", "--porcelain")).toBe("M word.txt");
});

test("oxlint runs from the installed packages, and only what the change causes blocks", async () => {
  const oxlint = "oxlint -D no-debugger -D no-unused-vars --threads 1";
  const imports = 'import { tax } from "./tax.js";\ndebugger;\n';
  const repository = createRepository(
    {
      ...commands({ name: "oxlint", format: "sarif", run: `cd web && ${oxlint} --format sarif` }),
      ".gitignore": "node_modules\n",
      "web/old.js": "debugger;\n",
      "web/cart.js": `${imports}export const total = tax(1);\n`,
    },
    { "web/new.js": `${CODE}debugger;\n`, "web/cart.js": `// Totals\n${imports}${CODE}` },
  );
  symlinkSync(packagePath("node_modules"), join(repository.cwd, "node_modules"));
  const folders = process.env.PATH!.split(delimiter);
  const env = {
    PATH: folders.filter((folder) => !folder.includes("node_modules")).join(delimiter),
  };
  const report = await reviewIn(repository, { scope: LAST_COMMIT, allowCommands: true, env });
  expect(findings(report)).toEqual([
    "eslint(no-debugger) web/new.js:2 high",
    "eslint(no-unused-vars) web/cart.js:2 high",
  ]);
  expect(detail(report, "eslint(no-debugger)")).toBe("3 matches, 1 from this change");
});

test("a workspace package is the reviewed one, and a failure on the base leaves leads", async () => {
  const result = (status: string) =>
    `console.log(JSON.stringify({ LIB: { status: "${status}", locations: ["lib/index.js:1"] } }));\n`;
  const repository = createRepository(
    {
      ...commands({ name: "lib", format: "status", run: `node -e 'require("lib")'` }),
      ".gitignore": "node_modules/\n",
      "lib/index.js": `${result("fail")}process.stdout.write("}");\n`,
    },
    { "lib/index.js": `${result("fail")}// Mended.\n` },
  );
  repository.write({ "lib/index.js": result("pass"), "node_modules/other/index.js": "" });
  symlinkSync("../lib", join(repository.cwd, "node_modules/lib"));
  const report = await reviewIn(repository, { scope: LAST_COMMIT, allowCommands: true });
  expect(leads(report)).toEqual(["LIB lib/index.js:1"]);
});

test("a command's blockers stay open until it runs again, or they are triaged", async () => {
  const repository = createRepository(
    commands({ name: "lint", format: "status", run: "cat result.json" }),
    { "a.ts": "" },
  );
  const result = { NOWHERE: { status: "fail" }, A: { status: "fail", locations: ["a.ts:1"] } };
  repository.write({ "a.ts": CODE, "b.ts": CODE, "result.json": JSON.stringify(result) });
  const outcome = async (options = {}) => {
    const { exitCode, findings, notes } = await reviewIn(repository, options);
    return [exitCode, ...findings.map(({ source }) => source).sort(), ...notes];
  };
  expect(await outcome({ allowCommands: true })).toEqual([1, "A", "NOWHERE"]);
  await reviewIn(repository, { allowCommands: true, failOn: "never" });
  await reviewIn(repository, { paths: ["b.ts"] });
  repository.commit();
  expect(await outcome()).toEqual([1, "A", "NOWHERE"]);
  await inquest(repository, ["triage", "(NOWHERE):1", "--dismiss", "It is meant."]);
  repository.write({ "result.json": "{}" });
  expect(await outcome()).toEqual([3, "A"]);
  repository.git("mv", "a.ts", "c.ts");
  expect(await outcome()).toEqual([3, "A"]);
  expect(await outcome()).toEqual([3, "A"]);
  expect(await outcome({ allowCommands: true })).toEqual([0]);
  expect(await outcome()).toEqual([0]);
});

test("resuming runs a command that was not allowed, or that failed", async () => {
  const output = join(scratchFolder(), "output.json");
  const run = `cat '${output}'`;
  const repository = createRepository(commands({ name: "flaky", format: "status", run }));
  repository.write({ "a.ts": CODE });
  await reviewIn(repository);
  const allowed = await reviewIn(repository, { resume: true, allowCommands: true });
  expect(statuses(allowed)).toEqual({ flaky: "error" });
  writeFileSync(output, "{}");
  expect(statuses(await reviewIn(repository, { resume: true }))).toEqual({ flaky: "pass" });
});
