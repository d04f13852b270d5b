import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { cartRepository, finding, offByOne } from "../support/cart.js";
import { BIN, inquest, reviewIn } from "../support/inquest.js";
import { startModelServer } from "../support/model-server.js";
import { scratchFolder, writeFiles } from "../support/repository.js";
import { tornFiles, usersFiles } from "./support.js";

const bug = finding({ "all-angles": [offByOne()] });

function age(...paths: string[]) {
  const longAgo = new Date(Date.now() - 40 * 24 * 60 * 60 * 1000);
  for (const path of paths) utimesSync(path, longAgo, longAgo);
}

test("eight reviews at once, beside triage, show and pruning, corrupt nothing", async () => {
  const repository = cartRepository({}, { "src/staged.js": "export const a = 1;\n" });
  repository.git("add", "src/staged.js");
  const server = await startModelServer(bug);
  const store = join(repository.cwd, ".git/inquest");
  const old = await reviewIn(repository);
  const kept = await reviewIn(repository, { ...server.options, level: "low", cache: false });
  age(join(store, "pruned"), join(store, "runs", old.run));
  const before = usersFiles(repository);

  const model = [...server.flags, "--level", "low", "--full"];
  const scopes = [[], [], ["--staged"], ["--commit", "HEAD"]];
  const reviews = [
    ...scopes,
    ...[[], [], ["--unstaged"], ["--no-cache"]].map((own) => [...model, ...own]),
  ];
  const [triaged, shown, ...reviewed] = await Promise.all([
    inquest(repository, ["triage", "F1", "--queue", "--run", kept.run]),
    inquest(repository, ["show", kept.run]),
    ...reviews.map((flags) => inquest(repository, [...flags, "--format", "json"])),
  ]);

  expect([triaged.code, shown.code]).toEqual([0, 1]);
  expect(reviewed.map(({ json }) => json())).toMatchObject([
    ...scopes.map(() => ({ status: "checks-only" })),
    ...Array(4).fill({ status: "complete", findings: [{ line: 3 }] }),
  ]);
  const runs = [kept.run, ...reviewed.map(({ json }) => json().run)];
  expect(new Set(readdirSync(join(store, "runs")))).toEqual(new Set(runs));
  expect(tornFiles(store)).toEqual([]);
  expect(usersFiles(repository)).toEqual(before);
  const next = await reviewIn(repository, { ...server.options, level: "low" });
  expect(next.findings).toMatchObject([{ line: 3, triage: { decision: "queue" } }]);
});

test("pruning leaves alone what others keep in the same folder", async () => {
  const store = scratchFolder();
  const theirs = ["runs/experiment.csv", "cache/weights.json"];
  writeFiles(store, Object.fromEntries(theirs.map((path) => [path, "{}"])));
  const server = await startModelServer();
  const review = (options = {}) =>
    reviewIn(cartRepository(), { env: { INQUEST_STATE_DIR: store }, level: "low", ...options });
  await review(server.options);
  const paths = ["runs", "cache"].flatMap((folder) =>
    readdirSync(join(store, folder)).map((name) => `${folder}/${name}`),
  );
  age(...["pruned", ...paths].map((path) => join(store, path)));

  await review();
  expect(paths).toHaveLength(4);
  expect(paths.filter((path) => existsSync(join(store, path)))).toEqual(theirs);
});

// A limit on file size needs no privileges. test/services/ fills a real disk.
test.each([0, 4])("with files limited to %i blocks, --resume goes on", async (blocks) => {
  const repository = cartRepository();
  const before = usersFiles(repository);
  const server = await startModelServer(bug);
  const line = [process.execPath, BIN, ...server.flags, "--level", "low"];
  const child = spawn("sh", ["-c", `ulimit -f ${blocks}; exec "$@"`, "sh", ...line], repository);
  const [[code], stderr] = await Promise.all([once(child, "close"), text(child.stderr)]);
  expect({ code, stderr }).toEqual({ code: 3, stderr: expect.stringContaining("disk is full") });

  expect(tornFiles(join(repository.cwd, ".git/inquest"))).toEqual([]);
  const report = await reviewIn(repository, { ...server.options, level: "low", resume: true });
  expect(report).toMatchObject({ status: "complete", findings: [{ line: 3 }] });
  expect(usersFiles(repository)).toEqual(before);
});
