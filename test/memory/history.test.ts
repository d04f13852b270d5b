import { expect, it } from "vitest";
import { BROKEN_CART, CART, cartRepository, offByOne } from "../support/cart.js";
import { createRepository } from "../support/repository.js";
import { logLine, logLines, reviewer } from "./support.js";

const PAST = "A review once found at src/cart.js:3: The loop reads one item past the end";

it("nothing that a run writes changes the tasks of the same run repeated", async () => {
  const repository = cartRepository();
  const { review, server, brief } = await reviewer(repository);
  const noPrice = offByOne({ line: 4, quote: "sum += items[i].price;", slug: "no-price" });
  const states = [
    [BROKEN_CART, [offByOne()], false],
    [`${BROKEN_CART}// More.\n`, [offByOne(), noPrice], true],
    ["export const none = 0;\n", [], true],
  ] as const;
  for (const [text, found, hasPast] of states) {
    repository.write({ "src/cart.js": text });
    await review([...found]);
    expect(brief()?.includes(PAST)).toBe(hasPast);
    const log = logLines(repository);
    await review([...found]);
    expect(server.requests).toEqual([]);
    expect(logLines(repository)).toEqual(log);
  }
  expect(
    logLines(repository)
      .map(({ event }) => event)
      .join(),
  ).toBe("found,found,fixed,fixed");
});

it("a past finding counts as fixed only by an ancestor of the head", async () => {
  const repository = createRepository({ "src/cart.js": CART });
  const { review, decide, brief } = await reviewer(repository);
  repository.commit({ "src/cart.js": BROKEN_CART });
  await review([offByOne()], { scope: { kind: "commit", revisions: ["HEAD"] } });
  repository.git("switch", "-qc", "mend");
  const fix = repository.commit({ "src/cart.js": CART });
  await decide("F1", "fixed");

  repository.write({ "src/cart.js": `${CART}// More.\n` });
  await review([]);
  expect(brief()).toContain(`${PAST} (fixed by ${fix.slice(0, 7)})`);
  repository.git("switch", "-qf", "main");
  repository.write({ "src/cart.js": `${BROKEN_CART}// More.\n` });
  await review([]);
  expect(brief()).toContain(`${PAST}\n`);
});

it("the history angle gets the newest 40 real findings of its files, and the notes that match", async () => {
  const many = Array.from({ length: 45 }, (_, n) =>
    logLine({ fingerprint: `f${n}`, summary: `Fault ${n}.`, date: `${1980 + n}-01-01` }),
  );
  const log = [
    ...many,
    logLine({ fingerprint: "f44", event: "dismiss", date: "2025-01-01" }),
    logLine({ file: "src/other.js", summary: "Elsewhere", date: "2025-01-01" }),
  ];
  const repository = cartRepository({
    ".inquest/log.jsonl": log.join(""),
    "docs/solutions/by-path.md": "Rounding went wrong in `src/cart.js`.\n",
    "docs/solutions/deep/by-tag.md": "---\ntags:\n  - Cart\n---\nPrices are cents.\n",
    "docs/solutions/unrelated.md": "---\ntags: [src, mail]\n---\nA total cart before the horse.\n",
  });
  const { review, brief } = await reviewer(repository);
  await review([]);
  const faults = brief()!.match(/Fault \d+|Elsewhere/g)!;
  expect([faults.length, faults[0], faults.at(-1)]).toEqual([40, "Fault 43", "Fault 4"]);
  expect(brief()!.match(/(?<=From docs\/solutions\/).*(?=:)/g)).toEqual([
    "by-path.md",
    "deep/by-tag.md",
  ]);
});
