import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { reviewIn } from "../support/inquest.js";
import { ask, MASK } from "../support/internals.js";
import { type Received, startModelServer, toolCall } from "../support/model-server.js";
import { createRepository, scratchFolder } from "../support/repository.js";
import { githubToken, noise, privateKey, TOKENS } from "./secrets-samples.js";

type Call = [tool: string, input: Record<string, unknown>];

/** A model that makes these calls, one at a time, before each usual answer. */
async function browsingModel(calls: Call[]) {
  const resultsIn = ({ body }: Received): string[] =>
    body.messages.filter(({ role }) => role === "tool").map(({ content }) => content);
  const server = await startModelServer((received) => {
    const next = calls[resultsIn(received).length];
    return next && toolCall(received, ...next);
  });
  return { ...server, results: () => resultsIn(server.requests.at(-1)!) };
}

/** The text of every file under a folder, with git's loose objects unpacked and apart. */
function storedText(folder: string) {
  const stored = { records: "", objects: "" };
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const bytes = readFileSync(join(entry.parentPath, entry.name));
    if (/^[0-9a-f]{38}$/.test(entry.name)) stored.objects += inflateSync(bytes).toString();
    else stored.records += bytes.toString();
  }
  return stored;
}

const PASSWORD = noise("in the .env file", 24);
const TOKEN = githubToken("in the source");
const KEY_FILE = privateKey("in a file of its own");
const INLINE_KEY = privateKey("in the source");
const FILES = {
  ".env": `DATABASE=${PASSWORD}\n`,
  "deploy/id_rsa": `${KEY_FILE.lines.join("\n")}\n`,
  "src/client.js": `const login = "${TOKEN}";\nconst key = \`${INLINE_KEY.lines.join("\n")}\`;\n`,
};
const IN_SECRET_FILES = [PASSWORD, ...KEY_FILE.body];
const IN_SOURCE = [TOKEN, ...INLINE_KEY.body];

test.each(["commit", "uncommitted"] as const)(
  "secrets in %s work are findings, and reach no request, tool result, record or report",
  async (kind) => {
    const repository = createRepository({ "a.txt": "a" });
    if (kind === "commit") repository.commit(FILES, `Log in with ${TOKEN}`);
    else repository.write(FILES);
    const model = await browsingModel([
      ["read", { path: ".env" }],
      ["read", { path: "deploy/id_rsa" }],
      ["read", { path: "src/client.js" }],
      ["search", { pattern: ".", regex: true }],
    ]);
    const state = scratchFolder("state");
    const report = await reviewIn(repository, {
      ...model.options,
      level: "low",
      scope: kind === "commit" ? { kind, revisions: ["HEAD"] } : { kind },
      env: { INQUEST_STATE_DIR: state },
    });

    const found = report.findings.map(({ source, file, line }) => `${source} ${file}:${line}`);
    expect(found.toSorted()).toEqual([
      "SEC-01 src/client.js:1",
      "SEC-01 src/client.js:3",
      "SEC-02 .env:1",
      "SEC-02 deploy/id_rsa:1",
    ]);
    expect(report.exitCode).toBe(1);
    expect(model.results()[2]).toContain(`const login = "${MASK}";`);

    const { records, objects } = storedText(state);
    expect(records).toContain(MASK);
    const everything = JSON.stringify([report, model.requests]) + records;
    for (const secret of [...IN_SECRET_FILES, ...IN_SOURCE]) {
      expect(everything).not.toContain(secret);
    }
    // The frozen tree holds source files byte for byte, but never a secret file.
    for (const secret of IN_SECRET_FILES) expect(objects).not.toContain(secret);
  },
);

test("a search finds the masked line, and answers a right guess as it does a wrong one", async () => {
  const repository = createRepository();
  repository.commit(FILES, `Log in with ${TOKEN}`);
  repository.commit({ "a.txt": "a" });
  const guesses = (guess: string): Call[] => [
    ["search", { pattern: guess }],
    ["search", { pattern: `${guess}|masked`, regex: true }],
    ["search", { pattern: `"(${guess}|\\[)`, regex: true }],
  ];
  const right = [...guesses(TOKEN.slice(0, 8)), guesses(INLINE_KEY.body[1].slice(0, 8))[0]];
  const model = await browsingModel([
    ["search", { pattern: "login" }],
    ["history", { path: "src/client.js" }],
    ["search", { pattern: "a wrong guess" }],
    ...right,
  ]);
  await reviewIn(repository, { ...model.options, level: "low" });

  const [beside, history, wrong, ...answers] = model.results();
  expect(beside).toContain(`const login = "${MASK}";`);
  expect(history).toContain(`Log in with ${MASK}`);
  expect(answers).toEqual(right.map(() => wrong));
});

test.each([0, 500])("a found value is masked in other files, among %i more", async (count) => {
  const [inBase, inChange, inEnv] = ["base", "change", "env"].map((seed) => noise(seed, 24));
  const repository = createRepository({
    ...Object.fromEntries(Array.from({ length: count }, (_, index) => [`more/${index}.txt`, "a"])),
    "settings.py": `DB_PASSWORD = "${inBase}"\n`,
    "untouched.py": `connect("${inChange}")\n`,
  });
  repository.commit(
    {
      ".env": `API_TOKEN=${inEnv}\n`,
      "new.py": `client.set_token("${inChange}")\n`,
      "use.py": `connect("${inBase}", "${inEnv}")\n`,
    },
    `Connect with ${inChange}`,
  );
  const model = await browsingModel([
    ["read", { path: "untouched.py" }],
    ["search", { pattern: "connect" }],
  ]);
  const state = scratchFolder("state");
  const env = { INQUEST_STATE_DIR: state };
  const report = await reviewIn(repository, { ...model.options, level: "low", env });

  for (const result of model.results()) expect(result).toContain(`connect("${MASK}")`);
  const everything = JSON.stringify([report, model.requests]) + storedText(state).records;
  for (const secret of [inBase, inChange, inEnv]) expect(everything).not.toContain(secret);
});

test.each(["patch", "uncommitted"] as const)(
  "a later question is not shown a value of a secret file in %s work, though the file is gone",
  async (kind) => {
    const moved = noise("moved out of the source", 24);
    const repository = createRepository({ "db.js": `connect("${moved}");\n` });
    repository.write({
      ".env": `DB_PASSWORD=${PASSWORD}\nAPI_TOKEN=${moved}\nJWT_SECRET=${TOKEN}\n`,
      "db.js": `connect("${PASSWORD}");\n`,
    });
    repository.git("add", "-N", ".env");
    const scope = kind === "patch" ? { kind, patch: `${repository.git("diff")}\n` } : { kind };
    const state = scratchFolder("state");
    const env = { ...repository.env, INQUEST_STATE_DIR: state };
    await reviewIn(repository, { scope, env });
    repository.git("reset", "-q", "--hard");

    const model = await browsingModel([
      ["read", { path: "db.js" }],
      ["read", { path: "db.js", side: "old" }],
    ]);
    await ask({ ...model.options, cwd: repository.cwd, env, question: "Is it safe?" });
    expect(model.results()).toEqual(Array(2).fill(expect.stringContaining(`connect("${MASK}")`)));
    const { records, objects } = storedText(state);
    for (const secret of [PASSWORD, moved, TOKEN]) expect(records).not.toContain(secret);
    expect(objects).not.toContain(TOKEN);
  },
);

test.each([{}, { "b.js": "2;\n" }])(
  "a key that a branch added and removed blocks",
  async (work) => {
    const old = `use("${githubToken("in the base")}");\n`;
    const oldEnv = `TOKEN=${githubToken("in the base")}\nKEY="${KEY_FILE.lines.join("\n")}"\n`;
    const repository = createRepository({ "a.js": old, ".env": oldEnv });
    repository.git("checkout", "-qb", "feature");
    repository.commit({
      "a.js": `${old}use("${TOKEN}");\n`,
      ".env": `${oldEnv}DB_PASSWORD=${PASSWORD}\nVITE_MAPS_KEY=${TOKENS.google}\n`,
      "test/a.test.js": `use("${githubToken("made up")}");\n`,
    });
    const commit = repository.git("rev-parse", "HEAD").slice(0, 7);
    repository.git("rm", "-q", ".env", "test/a.test.js");
    repository.commit({ "a.js": old, ...work });

    const report = await reviewIn(repository, { scope: { kind: "branch" } });
    expect(report.exitCode).toBe(1);
    expect(report.findings).toMatchObject([{ source: "SEC-01", file: `(commit ${commit})` }]);
    expect(report.findings[0].summary).toMatch(
      /\(password or token in \.env\W+(and )?github token in a\.js\)/,
    );
    for (const secret of [TOKEN, PASSWORD]) expect(JSON.stringify(report)).not.toContain(secret);

    repository.git("checkout", "-q", "main");
    repository.git("merge", "-q", "--no-ff", "--no-edit", "feature");
    const merged = await reviewIn(repository, { scope: { kind: "commit", revisions: ["HEAD"] } });
    expect(merged.findings).toMatchObject([{ summary: report.findings[0].summary }]);
  },
);

test("a merge answers for the key that it added, but not for the base's", async () => {
  const [old, gap] = [`use("${githubToken("in the base")}");\n`, "\n".repeat(5)];
  const repository = createRepository({ "a.js": `1;${gap}` });
  repository.git("checkout", "-qb", "feature");
  repository.commit({ "a.js": `2;${gap}` });
  repository.git("checkout", "-q", "main");
  repository.commit({ "a.js": `1;${gap}${old}` });
  repository.git("checkout", "-q", "feature");
  repository.git("merge", "-q", "--no-commit", "main");
  const merge = repository.commit({ "b.js": `use("${TOKEN}");\n` });
  repository.git("checkout", "-q", "main");
  repository.commit({ "a.js": `1;${gap}` });
  repository.git("checkout", "-q", "feature");
  repository.git("merge", "-q", "--no-edit", "main");
  repository.commit({ "b.js": "use();\n" });

  const own = {
    file: `(commit ${merge.slice(0, 7)})`,
    summary: expect.not.stringContaining("a.js"),
  };
  expect((await reviewIn(repository)).findings).toMatchObject([own]);

  // A change lists only its newest hundred commits.
  const empty = "commit refs/heads/feature\ncommitter A <a@example.com> now\ndata 0\n";
  const input = `${empty}from refs/heads/feature^0\n${empty.repeat(100)}`;
  execFileSync("git", ["fast-import", "--quiet", "--date-format=now"], {
    cwd: repository.cwd,
    env: repository.env,
    input,
  });
  const since = await reviewIn(repository, { scope: { kind: "since", ref: `${merge}^` } });
  expect(since.findings).toMatchObject([own]);
});
