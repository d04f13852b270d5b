import { describe, expect, it } from "vitest";
import { finderAnswer, verifierAnswer } from "../support/answers.js";
import { BROKEN_CART, CART, cartRepository, offByOne } from "../support/cart.js";
import { inquest, reviewIn } from "../support/inquest.js";
import { httpError, startModelServer } from "../support/model-server.js";

const other = (name, value = 1) => ({ [`src/${name}.js`]: `export const ${name} = ${value};\n` });
const OTHERS = ["a", "b", "c", "d", "e", "f"];
const others = (value) => Object.assign({}, ...OTHERS.map((name) => other(name, value)));

/** Reviews once with the bug found. After that, finders are blind and rechecks do as told. */
async function afterFirstReview({ claims = [offByOne()], base = {}, change = {} } = {}) {
  const model = { claims, recheck: "confirmed" };
  const server = await startModelServer((asked) => {
    if (asked.role === "finder") return finderAnswer(asked, model.claims);
    if (asked.name === "repeats" && model.recheck !== "down") {
      return verifierAnswer(asked, (text) => ({
        sameAs: text.includes("Reworded") ? "K1" : undefined,
      }));
    }
    return model.recheck === "down" ? httpError(400) : verifierAnswer(asked, () => model.recheck);
  });
  const repository = cartRepository(base, { ...others(1), ...change });
  await reviewIn(repository, server.options);
  model.claims = [];
  const again = async (files, options = {}) => {
    server.requests.length = 0;
    repository.write(files);
    return reviewIn(repository, { ...server.options, ...options });
  };
  return { again, model, repository, requests: server.requests };
}

describe("fast mode", () => {
  it("reads only what changed, walks hard blockers, and repeats from the cache", async () => {
    const base = {
      ".inquest/checklists/all.md": "## Hard blockers\n\n- [ ] **HB-001** — No globals\n",
    };
    const { again, requests } = await afterFirstReview({ base, claims: [] });
    const report = await again(other("a", 2));
    expect(requests).toMatchObject([{ files: ["src/a.js"], rules: ["HB-001"] }]);
    expect(report).toMatchObject({ status: "complete", rereview: { mode: "fast" } });
    expect(report.files.filter(({ carried }) => carried)).toHaveLength(6);
    expect((await again({})).usage.requests).toBe(0);
  });

  it("reads an unchanged file again for a rule that nobody has judged it by", async () => {
    const base = {
      ".inquest/checklists/all.md":
        "---\nsections: {Money: {paths: [src/cart.js]}}\n---\n## Money\n\n- [ ] **MO-001** — Round\n",
      ".inquest/paths/one.md":
        "---\nprimary: [{paths: [src/a.js], added: '= 1'}]\ncovers: [Money]\n---\n- ON-001 Count\n",
    };
    const { again, requests } = await afterFirstReview({ base, claims: [] });
    expect(requests).toMatchObject([{ rules: ["ON-001"] }]);
    expect((await again(other("a", 2))).rereview.mode).toBe("fast");
    expect(requests).toMatchObject([{ files: ["src/cart.js", "src/a.js"], rules: ["MO-001"] }]);
  });

  it("holds under another gate, past a review of another kind, and for every file", async () => {
    const { again, requests } = await afterFirstReview({ claims: [] });
    await again(other("a", 2), { level: "inline" });
    await again(other("b", 2), { failOn: "low", allowIncomplete: true });
    expect(requests).toMatchObject([{ files: ["src/a.js", "src/b.js"] }]);

    const narrow = { paths: ["src/a.js"] };
    await again({}, narrow);
    const { rereview, passes } = await again(other("a", 3), narrow);
    expect(rereview.mode).toBe("fast");
    expect(passes.map(({ status }) => status)).not.toContain("carried");
  });

  it("gives way to a whole review, and says why", async () => {
    const { again } = await afterFirstReview({ claims: [] });
    const obstacles = [
      ["asked for", other("a", 2), { full: true }],
      ["6 files", others(3), {}],
      ["now reaches", { "test/cart.test.js": "check();\n" }, {}],
      ["rules or settings", other("a", 4), { focus: "speed" }],
      ["model or level", other("a", 5), { level: "inline" }],
    ];
    for (const [reason, files, options] of obstacles) {
      const { rereview } = await again(files, options);
      expect(rereview).toMatchObject({ mode: "full", reason: expect.stringContaining(reason) });
    }
  });

  it("gives way after a structural finding", async () => {
    const { again } = await afterFirstReview({
      claims: [offByOne({ category: "design", impact: "3 copies" })],
    });
    expect((await again(other("a", 2))).rereview.reason).toContain("structural");
  });
});

describe("an earlier finding", () => {
  const withBound = (bound) => ({ "src/cart.js": BROKEN_CART.replace("i <= items.length", bound) });
  const stillBlocks = (line) => ({ exitCode: 1, findings: [{ line, verdict: "confirmed" }] });

  it("stays open while its code is unchanged, however lucky the next run", async () => {
    const { again, model, requests } = await afterFirstReview();
    model.recheck = "refuted";
    expect(await again({}, { cache: false })).toMatchObject(stillBlocks(3));
    expect(
      await again({ "src/cart.js": `// moved\n\n${BROKEN_CART.replace("=== 0", "< 1")}` }),
    ).toMatchObject(stillBlocks(5));
    expect(requests.map(({ role }) => role)).toEqual(["finder"]);
    expect(await again({}, { model: undefined })).toMatchObject(stillBlocks(5));

    model.claims = [offByOne({ summary: "Reworded", slug: "bound", severity: "low" })];
    model.recheck = "confirmed";
    expect(await again({}, { cache: false })).toMatchObject(stillBlocks(5));
  });

  const onPrice = { line: 4, quote: "sum += items[i].price;", suggestion: "sum += 1;" };
  const inCaller = { file: "src/a.js", line: 1, quote: "export const a = 2;" };
  it.each([
    ["on another line", onPrice, { full: true }],
    ["as a remark on design", { category: "design", impact: "3 copies" }, { full: true }],
    ["in a file that fast mode reads", inCaller, {}],
    ["at a level that verifies nothing", onPrice, { level: "inline" }],
  ])("is listed once if found again %s", async (_, fields, options) => {
    const { again, model } = await afterFirstReview();
    model.claims = [offByOne({ summary: "Reworded", slug: "undefined-read", ...fields })];
    const once = [{ id: "F1", file: "src/cart.js", line: 3, category: "correctness" }];
    const report = await again(other("a", 2), options);
    expect(report).toMatchObject({ exitCode: 1, status: "complete", findings: once });
    expect(report.findings[0].suggestion).toBeUndefined();
    expect(await again({}, options)).toMatchObject({ findings: once, usage: { requests: 0 } });
  });

  it("stays apart from another bug on its line, also if the two cannot be compared", async () => {
    const { again, model } = await afterFirstReview();
    const both = [
      { id: "F1", slug: "off-by-one" },
      { id: "F2", slug: "null-cart" },
    ];
    model.claims = [offByOne({ summary: "A null cart throws", slug: "null-cart", confidence: 8 })];
    model.recheck = "down";
    const failed = await again({}, { level: "inline" });
    expect(failed).toMatchObject({ status: "incomplete", findings: both });
    model.recheck = "confirmed";
    const resumed = await again({}, { level: "inline", resume: true });
    expect(resumed).toMatchObject({ status: "complete", findings: both });
    expect(await again({}, { cache: false })).toMatchObject({ blockers: 2, findings: both });
  });

  it("outlasts a narrower review and one of an older commit, and an edit meanwhile", async () => {
    const { again } = await afterFirstReview();
    const narrow = await again({}, { paths: ["src/a.js"] });
    expect(narrow).toMatchObject({ exitCode: 0, rereview: { fixed: [] } });
    const scope = { kind: "commit", revisions: ["HEAD"] };
    const older = await again({}, { scope, model: undefined });
    expect(older).toMatchObject({ exitCode: 0, findings: [], rereview: { fixed: [] } });
    expect(await again(withBound("i < items.length + 1"))).toMatchObject(stillBlocks(3));
  });

  it("is not called fixed because its file can no longer be read", async () => {
    const { again } = await afterFirstReview();
    const report = await again({ "src/cart.js": `${BROKEN_CART}${"// x\n".repeat(1_100_000)}` });
    expect(report).toMatchObject({ status: "incomplete", rereview: { fixed: [] } });
  });

  it("keeps a run with no verifier from passing after an edit, until one has looked", async () => {
    const { again, model } = await afterFirstReview();
    const undecided = { exitCode: 3, findings: [{ verdict: "unverified", confirmedBefore: true }] };
    const noModel = { model: undefined };
    expect(await again(withBound("i < items.length + 1"), noModel)).toMatchObject(undecided);
    model.claims = [offByOne({ quote: "i < items.length + 1" })];
    expect(await again({}, { level: "inline" })).toMatchObject(undecided);
    expect(await again({}, noModel)).toMatchObject(undecided);

    Object.assign(model, { claims: [], recheck: "plausible" });
    expect(await again({})).toMatchObject(stillBlocks(3));
  });

  it("goes back to a verifier when something that its code uses, or a caller, changes", async () => {
    const { again, requests } = await afterFirstReview();
    const cures = [
      { "src/cart.js": `import { items } from "./a.js";\n\n${BROKEN_CART}` },
      { "src/cart.js": BROKEN_CART.replace("items.length === 0", "total([]) === 0") },
      { "src/a.js": "export function price() {}\n" },
    ];
    for (const files of cures) {
      await again(files);
      expect(requests.map(({ name }) => name)).toContain("recheck");
    }
  });

  it("is not weakened by a new claim that code would demote", async () => {
    const counted = offByOne({ category: "efficiency", impact: "2 passes" });
    const { again, model } = await afterFirstReview({ claims: [counted] });
    model.claims = [{ ...counted, impact: "It is slow" }];
    expect(await again({}, { cache: false })).toMatchObject(stillBlocks(3));
  });

  it("goes back to a verifier when its line changes, and is fixed only when refuted", async () => {
    const { again, model } = await afterFirstReview();
    expect(await again(withBound("i < items.length + 1"))).toMatchObject(stillBlocks(3));
    model.recheck = "down";
    expect(await again(withBound("i < items.length + 2"))).toMatchObject({
      exitCode: 3,
      findings: [{ verdict: "unverified" }],
    });
    model.recheck = "refuted";
    expect(await again(withBound("items.length > i"))).toMatchObject({
      exitCode: 0,
      findings: [],
      rereview: { fixed: [{ reason: "Traced it" }] },
    });
    const takenBack = await again({ "src/cart.js": BROKEN_CART }, { cache: false });
    expect(takenBack).toMatchObject(stillBlocks(3));
  });

  it("is fixed when its code is gone, and back when the code is", async () => {
    const { again } = await afterFirstReview();
    expect(await again({ "src/cart.js": CART }, { scope: { kind: "uncommitted" } })).toMatchObject({
      exitCode: 0,
      rereview: { fixed: [{ reason: "Its code is gone" }] },
    });
    expect(await again({ "src/cart.js": BROKEN_CART }, { cache: false })).toMatchObject(
      stillBlocks(3),
    );
  });

  it("about a removed line goes back to a verifier when its file changes", async () => {
    const { again, model } = await afterFirstReview({
      claims: [offByOne({ quote: "i < items.length", side: "old" })],
    });
    model.recheck = "refuted";
    expect(
      await again({ "src/cart.js": BROKEN_CART.replace("items[i].", "items[i]?.") }),
    ).toMatchObject({ findings: [] });
  });

  it("follows its code to a new branch or a detached HEAD, and is no concern of other work", async () => {
    const { again, repository } = await afterFirstReview();
    repository.git("checkout", "-qb", "feature");
    expect(await again(other("a", 2))).toMatchObject(stillBlocks(3));
    repository.git("checkout", "-q", "--detach");
    expect(await again({}, { model: undefined })).toMatchObject(stillBlocks(3));
    repository.git("checkout", "-qb", "elsewhere");
    const elsewhere = await again({ "src/cart.js": CART }, { model: undefined });
    expect(elsewhere).toMatchObject({ exitCode: 0, findings: [], rereview: undefined });
  });
});

describe("a narrow review", () => {
  const leftOut = ({ notes }) => notes.filter((note) => note.includes("open blocker")).join();

  it("names the open blockers that it leaves out, until they are settled or gone", async () => {
    const server = await startModelServer((asked) =>
      asked.role === "finder" ? finderAnswer(asked, [offByOne()]) : undefined,
    );
    const repository = cartRepository({ "data.json": "{}\n" }, { "data.json": "{\n" });
    repository.git("checkout", "-qb", "feature");
    repository.commit();
    repository.write(other("a"));
    const whole = await reviewIn(repository, server.options);
    expect(whole.blockers).toBe(2);

    const narrow = () => reviewIn(repository, { scope: { kind: "uncommitted" } });
    await narrow();
    const report = await narrow();
    expect(report.exitCode).toBe(0);
    expect(leftOut(report)).toMatch(/2 open blockers.*src\/cart\.js:3.*data\.json:/);

    const { id } = whole.findings.find(({ file }) => file === "src/cart.js")!;
    await inquest(repository, ["triage", id, "--run", whole.run, "--dismiss", "It is meant."]);
    expect(leftOut(await narrow())).toMatch(/1 open blocker.*data\.json:/);
    repository.commit({ "data.json": "{}\n" });
    expect(leftOut(await narrow())).toBe("");
  });

  it("of the commits does not take an uncommitted fault for fixed", async () => {
    const { again, repository } = await afterFirstReview();
    repository.git("checkout", "-qb", "feature");
    repository.git("add", "src/a.js");
    repository.git("commit", "-qm", "Add a");
    expect((await again({})).exitCode).toBe(1);
    const report = await again({}, { scope: { kind: "branch" } });
    expect(report.rereview?.fixed).toEqual([]);
    expect(leftOut(report)).toContain("src/cart.js:3");
    expect((await again({})).exitCode).toBe(1);
  });
});
