import { describe, expect, it } from "vitest";
import { finderAnswer, verifierAnswer } from "../support/answers.js";
import { BROKEN_CART, cartRepository, offByOne } from "../support/cart.js";
import { inquest, reviewIn } from "../support/inquest.js";
import { startModelServer } from "../support/model-server.js";
import { logLines, reviewer } from "./support.js";

const MOVED = `// Totals.\n\n${BROKEN_CART.replaceAll("  ", "\t")}`;
const EDITED = BROKEN_CART.replace("sum = 0", "sum = 1");

describe("a dismissal", () => {
  it("survives moved lines and new wording, and ends when the code changes", async () => {
    const repository = cartRepository();
    const { review, decide, stored } = await reviewer(repository);
    expect((await review([offByOne()])).exitCode).toBe(1);
    await decide("F1", "dismiss", "The list ends in a sentinel");
    expect(await stored()).toMatchObject({ exitCode: 0, blockers: 0 });

    repository.write({ "src/cart.js": MOVED });
    const reworded = offByOne({ line: 5, summary: "Overrun", slug: "overrun", category: "spec" });
    const moved = await review([reworded]);
    expect(moved).toMatchObject({ exitCode: 0, findings: [] });
    expect(moved.dropped).toHaveLength(1);
    expect(moved.dropped[0]).toMatchObject({
      line: 5,
      by: "memory",
      reason: "Dismissed earlier: The list ends in a sentinel",
    });

    repository.write({ "src/cart.js": EDITED });
    const edited = await review([offByOne()]);
    expect(edited).toMatchObject({ exitCode: 1, dropped: [] });
    expect(edited.findings[0]!.triage).toBeUndefined();
  });

  it.each([
    ["correctness", { exitCode: 0, findings: [] }],
    ["design", { exitCode: 1, findings: [{ line: 4 }] }],
  ])(
    "of a %s finding covers a duplicate on another line only if both are bugs",
    async (category, expected) => {
      const repository = cartRepository();
      const first = offByOne({ category });
      const duplicate = offByOne({
        line: 4,
        quote: "items[i].price",
        summary: "Null",
        slug: "null",
      });
      const { review, decide } = await reviewer(repository);
      await review([first]);
      await decide("F1", "dismiss", "Meant");

      const server = await startModelServer((asked) => {
        if (asked.role === "finder") return finderAnswer(asked, [first, duplicate]);
        return verifierAnswer(asked, () => ({ sameAs: "K1" }));
      });
      const report = await reviewIn(repository, { ...server.options, cache: false });
      expect(server.requests.at(-1)!.brief).toContain("K1 src/cart.js:3");
      expect(report).toMatchObject(expected);
      expect(report.dropped.every(({ by }) => by === "memory")).toBe(true);
    },
  );

  it("follows its function to a renamed file, and not into a copy", async () => {
    const repository = cartRepository();
    const { review, decide } = await reviewer(repository);
    await review([offByOne()]);
    await decide("F1", "dismiss", "Meant");

    const moved = offByOne({ file: "lib/basket.js" });
    repository.write({ "lib/basket.js": BROKEN_CART });
    expect((await review([moved])).findings).toMatchObject([{ file: "lib/basket.js" }]);
    repository.write({ "src/cart.js": null });
    expect(await review([moved])).toMatchObject({ findings: [], dropped: [{ by: "memory" }] });
  });

  it("of a sample secret does not excuse another in its place", async () => {
    const repository = cartRepository();
    const { decide } = await reviewer(repository);
    const findingsWith = async (secret: string, above = "") => {
      repository.write({ "src/key.js": `${above}export const key = "sk_live_${secret}";\n` });
      return (await reviewIn(repository)).findings;
    };
    await findingsWith("4eK9vTq2LmZ8xB7nR3wYc6Hd");
    await decide("F1", "dismiss", "Revoked");
    expect(await findingsWith("4eK9vTq2LmZ8xB7nR3wYc6Hd", "// Keys.\n")).toEqual([]);
    expect(await findingsWith("9pW3sJf7NcV2hQ5kX8tGm4Lb")).toMatchObject([{ blocking: true }]);
  });

  it("spares the other finding on its line, and gives way to a later decision", async () => {
    const repository = cartRepository();
    const { review, decide } = await reviewer(repository);
    const both = [offByOne(), offByOne({ summary: "Null crashes", slug: "null", confidence: 8 })];
    const first = await review(both);
    await expect(decide("src/cart.js:3", "queue")).rejects.toThrow("fits several findings: F1");
    await decide("F1", "dismiss", "Meant");
    expect((await review(both)).findings).toMatchObject([{ slug: "null", blocking: true }]);

    await decide("F1", "queue", undefined, first.run);
    expect(
      (await review(both)).findings.map(({ slug, triage }) => [slug, triage?.decision]),
    ).toEqual([
      ["off-by-one", "queue"],
      ["null", undefined],
    ]);
  });
});

describe("the other decisions", () => {
  it("a skip holds through re-review and --resume until the code changes, and is still debt", async () => {
    const repository = cartRepository();
    const { review, decide } = await reviewer(repository);
    await review([offByOne()], { debt: true });
    const { report } = await decide("f1", "skip", "After the release");
    expect(report).toMatchObject({ exitCode: 0, debt: { score: 4 } });
    const skipped = { exitCode: 0, findings: [{ triage: { reason: "After the release" } }] };
    expect(await review([], { resume: true })).toMatchObject(skipped);
    expect((await decide("F1", "dismiss", "Meant")).report.debt?.score).toBe(0);
    await decide("F1", "skip", "After the release");

    repository.write({ "src/cart.js": MOVED });
    expect(await review([])).toMatchObject(skipped);
    repository.write({ "src/cart.js": EDITED });
    expect((await review([])).exitCode).toBe(1);
  });

  it("a fixed finding is not carried over, but blocks if it is found again", async () => {
    const repository = cartRepository();
    const { review, decide } = await reviewer(repository);
    await review([offByOne()]);
    expect((await decide("src/cart.js:3", "fixed")).report.exitCode).toBe(0);
    repository.write({ "src/cart.js": MOVED });
    expect((await review([])).findings).toEqual([]);
    repository.write({ "src/cart.js": BROKEN_CART });
    expect((await review([offByOne()])).exitCode).toBe(1);
    expect(logLines(repository).map(({ event }) => event)).toEqual(["found", "fixed", "found"]);
  });
});

it("decisions made at once are all kept, and a slip is named", async () => {
  const repository = cartRepository();
  const { review, decide, stored } = await reviewer(repository);
  await review([offByOne(), offByOne({ line: 4, quote: "sum += items[i].price;", slug: "nan" })]);
  const [dismissed, none] = await Promise.all([
    inquest(repository, ["triage", "-C", "src", "cart.js:3", "--dismiss", "Meant"]),
    inquest(repository, ["triage", "F1"]),
  ]);
  expect(dismissed).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("F1 (src/cart.js:3)"),
  });
  expect(none).toMatchObject({ code: 2, stderr: expect.stringContaining("No decision was given") });
  await expect(decide("F9", "fixed")).rejects.toMatchObject({
    remedy: expect.stringContaining("F2 (src/cart.js:4)"),
  });

  await Promise.all([decide("F1", "skip", "Later"), decide("F2", "route-spec")]);
  expect(await stored()).toMatchObject({
    exitCode: 1,
    findings: [
      { blocking: false, triage: { decision: "skip" } },
      { blocking: true, triage: { decision: "route-spec" } },
    ],
  });
});
