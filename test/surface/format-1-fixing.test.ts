// Fix sessions as version 0.1.0 stored them, over five findings at `low`: a batch of four, then one.
// Never write them anew. The unfinished one is a host's, which has yet to answer the fifth fixer.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { bugIn, fixOf, moduleOf, play, project, where } from "../fix/support.js";
import {
  fixStored,
  hostNext,
  hostSubmit,
  LEVEL_PLANS,
  openStored,
  undo,
} from "../support/internals.js";
import { startModelServer } from "../support/model-server.js";
import { repositoryWithStore } from "../support/stored-runs.js";

const NAMES = ["a", "b", "c", "d", "e"];
const ALL_FIXED = NAMES.map((name) => ({ file: `src/${name}.js`, outcome: "fixed" }));

const modules = (fixed: number) =>
  Object.fromEntries(
    NAMES.map((name, index) => [`src/${name}.js`, moduleOf(name, index < fixed ? 2 : 1)]),
  );

const stored = (session: string, fixed: number) =>
  repositoryWithStore(modules(fixed), `fix-sessions/${session}`, "runs");

function recordPath({ cwd }, name: string) {
  const runs = join(cwd, ".git/inquest/runs");
  return join(runs, readdirSync(runs)[0]!, `${name}.json`);
}

const readRecord = (repository, name: string) =>
  JSON.parse(readFileSync(recordPath(repository, name), "utf8"));

function editSession(repository, edit: (session) => unknown) {
  const session = readRecord(repository, "sitting");
  edit(session);
  writeFileSync(recordPath(repository, "sitting"), JSON.stringify(session));
}

async function expectUndone(repository) {
  await undo(where(repository));
  for (const [path, text] of Object.entries(modules(0))) expect(repository.read(path)).toBe(text);
  expect((await openStored(where(repository))).report).toMatchObject({ exitCode: 1, blockers: 5 });
}

describe("under another display cap", () => {
  const { shown } = LEVEL_PLANS.low;
  beforeEach(() => void Object.assign(LEVEL_PLANS.low, { shown: 2 }));
  afterEach(() => void Object.assign(LEVEL_PLANS.low, { shown }));

  test.each(["batches", "loop"])(
    "a finished session opens whole and is undone: %s",
    async (name) => {
      const repository = stored(name, 5);
      const report = readRecord(repository, "report");
      expect((await openStored(where(repository))).report).toMatchObject(report);

      // A later `fix` starts from the replayed session.
      const { options } = await startModelServer();
      const again = await fixStored({ ...where(repository), ...options }, {});
      expect(again.report).toMatchObject({ exitCode: 0, findings: report.findings });
      expect(readRecord(repository, "sitting").opening.landed).toHaveLength(5);
      await expectUndone(repository);
    },
  );

  test("an unfinished session goes on to its end, and is undone", async () => {
    const repository = stored("unfinished", 4);
    const here = where(repository);
    const { tasks } = await hostNext(here);
    expect(tasks).toMatchObject([{ name: "fix-F5" }]);
    await hostSubmit(here, tasks[0]!.id, { answer: JSON.stringify(fixOf("e")) });
    editSession(repository, (session) => (session.sandbox = false));
    expect(await hostNext(here)).toMatchObject({ done: true });
    expect((await openStored(here)).report).toMatchObject({ exitCode: 0, findings: ALL_FIXED });
    await expectUndone(repository);
  });
});

test.each([
  ["of another batch size", (session) => (session.batchSize = 3)],
  ["in another order", (session) => (session.log = session.log.toReversed())],
])("results %s stop the session, and `undo` still works", async (_, edit) => {
  const repository = stored("unfinished", 4);
  editSession(repository, edit);
  await expect(hostNext(where(repository))).rejects.toMatchObject({
    message: expect.stringContaining("cannot go on"),
    remedy: expect.stringContaining("inquest undo --run"),
  });
  await expectUndone(repository);
});

test("a new session is not replayed once it has ended, and until then checks each request", async () => {
  const repository = project(["a", "b"]);
  const { server } = await play(repository, { fix: true }, { found: [bugIn("a"), bugIn("b")] });
  const fixAgain = () => fixStored({ ...where(repository), ...server.options }, {});
  const { closing } = readRecord(repository, "sitting");

  // The results keep their shape, so only the hashes can tell.
  editSession(repository, (session) => {
    session.opening.report.findings.reverse();
    delete session.closing;
  });
  await expect(fixAgain()).rejects.toThrow("its step 1 is not");
  editSession(repository, (session) => (session.closing = closing));
  expect((await fixAgain()).report).toMatchObject({ findings: ALL_FIXED.slice(0, 2) });
});
