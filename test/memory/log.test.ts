import { appendFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { MAINTAINER } from "../pull-requests/forge-server.js";
import { FORGES, OFF_BY_ONE, setScene } from "../pull-requests/scene.js";
import { BROKEN_CART, CART, cartRepository, offByOne } from "../support/cart.js";
import { reviewIn } from "../support/inquest.js";
import { entriesOf, exportLog, parseLog } from "../support/internals.js";
import {
  createRepository,
  repositoryAt,
  scratchFolder,
  type TestRepository,
} from "../support/repository.js";
import { logLine, logLines, OWN_LOG, reviewer } from "./support.js";

const SHARED = ".inquest/log.jsonl";

function cloneOf({ cwd, git, env }: TestRepository) {
  const folder = scratchFolder("clone");
  git("clone", "-q", "--template=", cwd, folder);
  return repositoryAt(folder, env);
}

describe("the log", () => {
  it("survives a torn last line and runs that write at once, and holds a finding once", async () => {
    const names = ["a.json", "b.json", "c.json"];
    const repository = createRepository(Object.fromEntries(names.map((name) => [name, "{}\n"])));
    repository.write(Object.fromEntries(names.map((name) => [name, "{ broken\n"])));
    await reviewIn(repository, { paths: ["a.json"] });
    appendFileSync(join(repository.cwd, OWN_LOG), logLine({}).slice(0, 40));
    await Promise.all(names.map((name) => reviewIn(repository, { paths: [name] })));

    const log = parseLog(repository.read(OWN_LOG));
    expect(
      entriesOf(log)
        .map(({ file }) => file)
        .sort(),
    ).toEqual(names);
    expect(log.unreadable).toHaveLength(1);
  });

  it("survives a merge of two branches that both added to it, and then binds the team", async () => {
    const origin = createRepository({ "src/cart.js": CART });
    const noPrice = offByOne({ line: 4, quote: "sum += items[i].price;", slug: "no-price" });
    for (const [branch, found] of Object.entries({ one: offByOne(), two: noPrice })) {
      const clone = cloneOf(origin);
      const { review, decide } = await reviewer(clone);
      clone.write({ "src/cart.js": BROKEN_CART });
      await review([found]);
      await decide("F1", "dismiss", `Said on ${branch}`);
      expect(await exportLog(clone)).toMatchObject({ added: 2, total: 2 });
      expect(await exportLog(clone)).toMatchObject({ added: 0, total: 2 });
      clone.commit({ "src/cart.js": CART });
      clone.git("push", "-q", "origin", `HEAD:${branch}`);
    }
    origin.git("merge", "-q", "one");
    origin.git("merge", "-q", "--no-edit", "two");
    expect(logLines(origin, SHARED)).toHaveLength(4);

    const { review } = await reviewer(origin);
    origin.write({ "src/cart.js": BROKEN_CART });
    expect((await review([offByOne(), noPrice])).dropped.map(({ reason }) => reason)).toEqual([
      "Dismissed earlier: Said on one",
      "Dismissed earlier: Said on two",
    ]);
  });

  it("cannot be used by a change to excuse itself", async () => {
    const author = cartRepository();
    const { review, decide } = await reviewer(author);
    await review([offByOne()]);
    await decide("F1", "dismiss", "Trust me");
    await exportLog(author);
    author.commit();
    const scope = { kind: "commit", revisions: ["HEAD"] };
    expect((await review([offByOne()], { scope })).blockers).toBe(0);

    const elsewhere = await reviewer(cloneOf(author));
    expect((await elsewhere.review([offByOne()], { scope })).blockers).toBe(1);
    expect((await elsewhere.review([offByOne()], { scope, trustConfig: true })).blockers).toBe(0);
  });

  it("takes in a dismissal that was made on a pull request", async () => {
    const { pull, model, machine, publish } = await setScene(FORGES[0].start);
    model.say(OFF_BY_ONE);
    await publish();
    const [{ position, id }] = pull.threads();
    pull.add({ author: MAINTAINER, body: "inquest dismiss a sentinel", position, replyTo: id });
    await publish();
    expect(logLines(machine)).toMatchObject([
      { event: "found" },
      { event: "dismiss", reason: expect.stringContaining("a sentinel"), slug: "off-by-one" },
    ]);
  });

  it("exports decisions first, and no more than a review can read", async () => {
    const repository = createRepository();
    const bulky = (n: number) => logLine({ fingerprint: `f${n}`, summary: "x".repeat(2 ** 20) });
    const lines =
      [1, 2, 3, 4, 5].map(bulky).join("") + logLine({ event: "dismiss", date: "2000-01-01" });
    repository.write({ [OWN_LOG]: lines });
    expect(await exportLog(repository)).toMatchObject({ added: 5, leftOut: 1 });
    expect(logLines(repository, SHARED).map(({ event }) => event)).toContain("dismiss");
  });

  it("is kept apart for repositories that share a store", async () => {
    const env = { INQUEST_STATE_DIR: scratchFolder("state") };
    const [first, second] = [
      cartRepository({ "a.json": "{}" }, { "a.json": "{" }),
      cartRepository(),
    ];
    for (const repository of [first, second]) Object.assign(repository.env, env);
    await reviewIn(first);
    expect([(await exportLog(first)).total, (await exportLog(second)).total]).toEqual([1, 0]);
  });
});

describe("a shared log that people have edited", () => {
  const [a, b] = [logLine({ file: "a" }), logLine({ file: "b", comment: "mine", reason: null })];
  const [torn, later] = ['{"format":1,"fi', '{"format":2}'];
  const text = `<<<<<<< HEAD\n${b}=======\n  ${a}${a}>>>>>>> two\n\n${later}\n${torn}`;

  it("loses no line to a conflict, a tear or an export, and says what it cannot use", async () => {
    const repository = cartRepository({ [SHARED]: `\uFEFF${text.replaceAll("\n", "\r\n")}` });
    expect((await reviewIn(repository)).notes).toContain(
      `2 lines of ${SHARED} could not be used. At line 8, a later version of Inquest wrote it.`,
    );
    expect(await exportLog(repository)).toMatchObject({
      total: 2,
      faults: [{ line: 3 }, { line: 4 }],
    });
    expect(repository.read(SHARED)).toBe(`${a}${b}${later}\n${torn}\n`);
  });

  it("reads a retyped line as the clean one", () => {
    const retyped = logLine({
      format: "1",
      line: "1",
      event: "Found",
      category: " Correctness ",
      date: "2019-12-31 19:00:00-0500",
    });
    expect(entriesOf(parseLog(retyped.replace("}", "},")))).toEqual([JSON.parse(logLine({}))]);
  });

  it("is not written through a link", async () => {
    const repository = cartRepository();
    symlinkSync(scratchFolder(), join(repository.cwd, ".inquest"));
    await expect(exportLog(repository)).rejects.toThrow(".inquest is a symbolic link");
  });
});
