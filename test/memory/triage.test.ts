import { describe, expect, it } from "vitest";
import { BROKEN_CART, cartRepository, offByOne } from "../support/cart.js";
import { inquest, reviewIn } from "../support/inquest.js";
import { FORMATS } from "../support/internals.js";
import { logLines, reviewer } from "./support.js";

const MOVED = `// Totals.\n\n${BROKEN_CART.replaceAll("  ", "\t")}`;
const AFRESH = { full: true, cache: false };
const EDITED = BROKEN_CART.replace("sum = 0", "sum = 1");

const REASON = "The list ends in a sentinel";
const SILENCED = {
  exitCode: 0,
  findings: [],
  dropped: expect.arrayContaining([
    expect.objectContaining({ by: "memory", reason: `Dismissed earlier: ${REASON}` }),
  ]),
};
const HOLDS = { sameAs: "K1", verdict: "refuted" };
const nullCart = offByOne({ summary: "A null cart throws" });

async function afterDismissal(first = offByOne()) {
  const repository = cartRepository();
  const reviews = await reviewer(repository);
  expect((await reviews.review([first])).exitCode).toBe(1);
  await reviews.decide("F1", "dismiss", REASON);
  return { repository, ...reviews };
}

describe("a dismissal", () => {
  it("survives moved lines with no verifier, and new wording on a verifier's word", async () => {
    const { repository, review, stored, server, comparer } = await afterDismissal();
    expect(await stored()).toMatchObject({ exitCode: 0, blockers: 0 });

    repository.write({ "src/cart.js": MOVED });
    const moved = await review([offByOne({ line: 5 })]);
    expect(moved).toMatchObject(SILENCED);
    expect(moved.dropped).toMatchObject([{ line: 5 }]);
    expect(server.requests.map(({ role }) => role)).toEqual(["finder"]);

    comparer.says = { sameAs: "K1" };
    const reworded = offByOne({ line: 5, summary: "Overrun", slug: "overrun", category: "spec" });
    expect(await review([reworded], AFRESH)).toMatchObject(SILENCED);
  });

  it("spares a later fault on its line, even of one slug, and each is dismissed alone", async () => {
    const { review, decide, comparer } = await afterDismissal();
    const [finding] = (await review([nullCart], AFRESH)).findings;
    expect(finding).toMatchObject({ summary: "A null cart throws", blocking: true });
    expect(finding!.triage).toBeUndefined();

    comparer.says = HOLDS;
    expect((await review([nullCart], AFRESH)).exitCode).toBe(1);
    comparer.says = {};
    await decide("F1", "dismiss", "Never null");
    expect((await review([offByOne()], AFRESH)).findings).toEqual([]);
    expect((await review([nullCart], AFRESH)).findings).toEqual([]);
  });

  it("outlasts an edit to its function while the reason holds, and else is shown", async () => {
    const { repository, review, server, comparer } = await afterDismissal();
    repository.write({ "src/cart.js": EDITED });
    expect((await review([], { model: undefined, baseUrl: undefined })).exitCode).toBe(0);
    comparer.says = { evidence: undefined };
    expect((await review([offByOne()])).exitCode).toBe(3);
    comparer.says = HOLDS;
    expect(await review([offByOne()])).toMatchObject(SILENCED);
    expect(server.requests.at(-1)!.brief).toContain(`Dismissed because: ${REASON}`);

    repository.write({ "src/cart.js": EDITED.replace("sum = 1", "sum = 2") });
    comparer.says = { sameAs: "K1" };
    const back = { exitCode: 1, findings: [{ earlierDismissal: REASON }] };
    expect(await review([offByOne()])).toMatchObject(back);
    comparer.says = HOLDS;
    expect(await review([offByOne()], AFRESH)).toMatchObject(back);
    const shown = FORMATS.map((format) => inquest(repository, ["show", "--format", format]));
    for (const { stdout } of await Promise.all(shown)) expect(stdout).toContain(REASON);
  });

  it.each([
    ["correctness", SILENCED],
    ["design", { exitCode: 1, findings: [{ line: 4 }] }],
  ])(
    "of a %s finding covers a lone duplicate on another line only if both are bugs",
    async (category, expected) => {
      const { review, comparer } = await afterDismissal(offByOne({ category, impact: "2 passes" }));
      const duplicate = offByOne({
        line: 4,
        quote: "items[i].price",
        summary: "Null",
        slug: "null",
      });
      comparer.says = { sameAs: "K1" };
      expect(await review([duplicate], AFRESH)).toMatchObject(expected);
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
