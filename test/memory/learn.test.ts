import { describe, expect, it } from "vitest";
import { BROKEN_CART, cartRepository, offByOne } from "../support/cart.js";
import { inquest, reviewIn } from "../support/inquest.js";
import { learn, lintRules } from "../support/internals.js";
import { createRepository, type TestRepository } from "../support/repository.js";
import { logLine, reviewer } from "./support.js";

const LOG = ".inquest/log.jsonl";

const learnIn = ({ cwd, env }: TestRepository, write?: true | string[]) =>
  learn({ cwd, env }, write);
const lintIn = ({ cwd, env }: TestRepository) => lintRules({ cwd, env });

describe("the line that says learning is overdue", () => {
  const old = (n: number, fields = {}) =>
    logLine({ fingerprint: `f${n}`, file: "old.js", ...fields });
  const later = { date: "2021-01-01" };

  it("needs three open findings of one slug, with no rule for them", async () => {
    const repository = cartRepository();
    const { review } = await reviewer(repository);
    // Each slug has one ground too few. The review adds a finding to the first.
    const pair = (slug: string, n: number, fields = {}) =>
      old(n, { slug, ...fields }) + old(n + 1, { slug, ...fields });
    const third = (slug: string, n: number, event: string) =>
      old(n, { slug, ...later }) + old(n, { slug, event, date: "2022-01-01" });
    const silent = [
      old(1) + old(1, later),
      pair("dismissed", 20) + third("dismissed", 22, "dismiss"),
      pair("mended", 30) + third("mended", 32, "fixed"),
    ];
    repository.write({ [LOG]: silent.join("") });
    expect((await review([offByOne()], { paths: ["src"] })).learning).toBeUndefined();
    repository.write({ [LOG]: old(1) + old(2, { slug: "Off_by_ones" }) });
    expect((await reviewIn(repository)).learning).toMatch(/\(3 open findings on 2 days\)/);
    await learnIn(repository, true);
    expect((await reviewIn(repository)).learning).toBeUndefined();
  });

  it("does not count a finding again when its line is edited", async () => {
    const repository = cartRepository({ [LOG]: old(1) });
    const { review } = await reviewer(repository);
    await review([offByOne()]);
    repository.write({ "src/cart.js": BROKEN_CART.replace("i++", "++i") });
    const edited = await review([]);
    expect([edited.blockers, edited.learning]).toEqual([1, undefined]);
    expect((await learnIn(repository)).findings).toBe(2);
  });
});

describe("learn", () => {
  const WRAP: Record<string, (line: string) => string> = {
    js: (line) => `function f() {\n  ${line}\n}\n`,
    ts: (line) => `function f(): void {\n  ${line}\n}\n`,
    py: (line) => `def f():\n    ${line}\n`,
    go: (line) => `package p; func f() {\n  ${line}\n}\n`,
    c: (line) => `void f() {\n  ${line}\n}\n`,
    java: (line) => `class A { void f() {\n  ${line}\n} }\n`,
    php: (line) => `<?php function f() {\n  ${line}\n}\n`,
    rs: (line) => `fn f() {\n  ${line}\n}\n`,
  };
  /** A slug, the pattern that it should give, and its places by extension. */
  // biome-ignore format: one case a line
  const CASES: [string, string | undefined, Record<string, string>[]][] = [
    ["off-by-one", "$V1 <= $V2.length", [{ js: "for (let i = 0; i <= a.length; i++) {}" }, { ts: "while (i <= this.rows.length) i++;" }]],
    ["text-sort", "$V1.sort()", [{ js: "const top = prices.sort();" }, { js: "return [...ids].sort()[0];" }]],
    ["naive-time", "datetime.utcnow()", [{ py: "at = datetime.utcnow()" }, { py: "log(datetime.utcnow(), x)" }]],
    ["lost-context", "context.TODO()", [{ go: "run(context.TODO(), a)" }, { go: "c := context.TODO()" }]],
    ["unbounded-copy", "strcpy($V1, $V2)", [{ c: "strcpy(a, b);" }, { c: "p = strcpy(s->name, argv[1]);" }]],
    ["float-money", "new BigDecimal($V1)", [{ java: "var a = new BigDecimal(0.1);" }, { java: "pay(new BigDecimal(rate));" }]],
    ["loose-search", "in_array($V1, $V2)", [{ php: "$a = in_array($x, $ids);" }, { php: "return in_array(0, $all);" }]],
    ["panicking-parse", "$V1.parse().unwrap()", [{ rs: "let a = text.parse().unwrap();" }, { rs: "go(arg.trim().parse().unwrap());" }]],
    ["unlike-places", undefined, [{ js: "save(order);" }, { js: "total = a.b + 1;" }]],
    ["lone-name", undefined, [{ js: "use(a.size);" }, { js: "n = b.size;" }]],
    ["common-idiom", undefined, [{ js: "Math.round(a);" }, { js: "x = Math.round(b * 2);" }]],
    ["missing-await", undefined, [{ js: "flush(a);", suggestion: "await flush(a);" }, { js: "flush(b);" }]],
  ];
  const places = CASES.flatMap(([slug, , forms]) =>
    forms.map(({ suggestion, ...form }, n) => {
      const [extension, quote] = Object.entries(form)[0]!;
      const file = `src/${slug}-${n}.${extension}`;
      return {
        slug,
        file,
        quote,
        suggestion,
        line: 2,
        run: `run-${n}`,
        text: WRAP[extension]!(quote),
      };
    }),
  );

  it("proposes a check only where a telling one matches every place; it passes lint and fires", async () => {
    const log = places.map(({ text: _, ...place }) =>
      logLine({ ...place, fingerprint: place.file }),
    );
    const repository = createRepository({
      [LOG]: log.join(""),
      "idiom.js": "Math.round(n);\n".repeat(9),
    });
    repository.write(Object.fromEntries(places.map(({ file, text }) => [file, text])));
    const { proposals, written } = await learnIn(repository);
    expect(written).toEqual([]);
    const checks = Object.fromEntries(
      proposals.map((it) => [it.slug, it.kind === "rule" && it.check?.text]),
    );
    expect(checks).toEqual(
      Object.fromEntries(
        CASES.map(([slug, pattern]) => [slug, pattern && expect.stringContaining(pattern)]),
      ),
    );

    expect((await inquest(repository, ["learn", "--write"])).stdout).toContain(
      ".inquest/checks/text-sort.yml",
    );
    expect(await lintIn(repository)).toEqual([]);
    const { leads } = await reviewIn(repository, { paths: ["src"] });
    const hits = leads
      .filter(({ check }) => check in checks)
      .map((it) => `${it.check} ${it.file}:${it.line}`);
    const expected = places
      .filter(({ slug }) => checks[slug])
      .map((it) => `${it.slug} ${it.file}:2`);
    expect(hits.sort()).toEqual(expected.sort());
    expect((await learnIn(repository)).proposals).toEqual([]);
  });

  it("draws a check from quotes whose code is gone, and spares what is rare or has a rule", async () => {
    const thrice = (slug: string, fields = {}) =>
      ["a", "b", "c"].map((name) => {
        const quote = `for (let i = 0; i <= ${name}.length; i++) {`;
        return logLine({ slug, fingerprint: slug + name, quote, ...fields });
      });
    const log = [
      logLine({ slug: "Off by ones", quote: "while (n <= d.length) {", date: "2019-01-01" }),
      ...thrice("off-by-one"),
      ...thrice("off-by-one-error").slice(1),
      ...thrice("stale-cache"),
      ...thrice("unnamed"),
      ...thrice("cited", { rule: "SE-001" }),
    ];
    const repository = createRepository({
      [LOG]: log.join(""),
      "AGENTS.md": "Never serve a stale cache.\n",
    });
    expect(await learnIn(repository)).toMatchObject({
      proposals: [
        { slug: "off-by-one", check: { text: expect.stringContaining("$V1 <= $V2.length") } },
      ],
      nearDuplicates: [
        { slug: "off-by-one-error", like: "off-by-one" },
        { slug: "Off by ones", like: "off-by-one" },
      ],
    });
    await expect(learnIn(repository, ["cited"])).rejects.toThrow("Nothing is proposed for cited");
  });

  it("proposes the twenty most frequent patterns, and says that there are more", async () => {
    const log = Array.from({ length: 43 }, (_, n) =>
      logLine({ slug: `fault-${20 - (n % 21)}`, fingerprint: `f${n}`, run: `run-${n}` }),
    );
    const { proposals, notes } = await learnIn(createRepository({ [LOG]: log.join("") }));
    expect([proposals.length, proposals[0]!.slug]).toEqual([20, "fault-20"]);
    expect(notes).toEqual(["Rules are proposed for the 20 most frequent of 21 patterns."]);
  });

  it("proposes not to flag what was dismissed twice, and keeps the config as it was written", async () => {
    const dismissal = (file: string, fields = {}) =>
      logLine({
        event: "dismiss",
        file,
        fingerprint: file + JSON.stringify(fields),
        reason: "Sentinel",
        ...fields,
      });
    const log = [
      ...["src/cart.js", "app/[id]/page.js"].map((file) => dismissal(file)),
      ...["a.md", "b.md"].map((file) => dismissal(file, { check: "INJ-01" })),
      dismissal("src/cart.js", { slug: "once" }),
    ];
    const config = "# Ours.\r\nignore: { check: SEC-01, reason: samples } # one\r\n";
    const repository = cartRepository({
      [LOG]: log.join(""),
      ".inquest/config.yml": config,
      "app/[id]/page.js": "",
    });
    expect((await learnIn(repository, ["off-by-one"])).proposals).toHaveLength(1);
    expect(repository.read(".inquest/config.yml")).toMatch(/^# Ours\.\r\n[^]*SEC-01.* # one\r\n/);
    expect(await lintIn(repository)).toEqual([]);
    const { review } = await reviewer(repository);
    expect((await review([offByOne()])).dropped).toMatchObject([
      { reason: "On the do-not-flag list since 2020-01-01: Sentinel" },
    ]);
    expect((await learnIn(repository)).proposals).toEqual([]);
  });
});
