import { describe, expect, it } from "vitest";
import { MAINTAINER, STRANGER } from "../pull-requests/forge-server.js";
import { FORGES, OFF_BY_ONE, setScene } from "../pull-requests/scene.js";
import { finderAnswer } from "../support/answers.js";
import { BROKEN_CART, CART, offByOne } from "../support/cart.js";
import { inquest, reviewIn } from "../support/inquest.js";
import { httpError, startModelServer } from "../support/model-server.js";
import { createRepository } from "../support/repository.js";

const money = (digits = 2, sign = "€") => `const DIGITS = ${digits};

export function round(amount) {
  return amount.toFixed(DIGITS);
}

export function label() {
  return "${sign}";
}
`;
const TAX = `import { round } from "./lib/index.js";
import rates from "./rates.json";
import clamp from "lodash/clamp";

export function tax(net) {
  return round(clamp(net, 0, 9) * rates.vat);
}
`;
const manifest = (version) => `{\n  "dependencies": {\n    "lodash": "${version}"\n  }\n}\n`;
const GUARDED =
  "export function pay(user) {\n  if (!user.isAdmin) throw new Error();\n  send();\n}\n";

/** Reviews a branch once with its bug found. Later finders are blind unless given claims. */
async function reviewedBranch() {
  const model = { claims: [offByOne()], isDown: false };
  const server = await startModelServer((asked) => {
    if (model.isDown) return httpError(400);
    return asked.role === "finder" ? finderAnswer(asked, model.claims) : undefined;
  });
  const repository = createRepository({
    ".inquest/checklists/all.md":
      "## Hard blockers\n\n- [ ] **HB-001** — No globals\n\n## Money\n\n- [ ] **MO-001** — Round\n",
    "package.json": manifest("4.17.20"),
    "src/cart.js": CART,
    "src/pay.js": GUARDED,
    "src/rates.json": '{ "vat": 0.19 }\n',
    "src/lib/index.js": 'export * from "./money.js";\n',
    "src/lib/money.js": money(),
  });
  repository.git("checkout", "-qb", "feature");
  repository.commit({
    "src/cart.js": BROKEN_CART,
    "src/tax.js": TAX,
    "src/pay.js": GUARDED.replace(/ {2}if.*\n/, ""),
  });
  const review = (options = {}) => {
    server.requests.length = 0;
    return reviewIn(repository, { ...server.options, scope: { kind: "branch" }, ...options });
  };
  const first = await review();
  model.claims = [];
  const rebaseOn = (files) => {
    repository.git("checkout", "-q", "main");
    repository.commit(files);
    repository.git("rebase", "-q", "main", "feature");
  };
  const read = () => server.requests.flatMap(({ role, files }) => (role === "finder" ? files : []));
  return { first, model, repository, review, rebaseOn, read, requests: server.requests };
}

describe("an unchanged patch", () => {
  it("costs no call after a rebase or a new message, and keeps its verdicts", async () => {
    const { first, repository, review, rebaseOn, requests } = await reviewedBranch();
    expect(first.leads).not.toEqual([]);
    const verdicts = ({ rules, leads }) => [...rules, ...leads].map((row) => [row.id, row.verdict]);
    const moves: (() => unknown)[] = [
      () => rebaseOn({ "NOTES.md": "The total and the tax.\n", "src/lib/money.js": money(2, "$") }),
      () => rebaseOn({ "src/cart.js": `${CART.replace("=== 0", "< 1")}` }),
      () => repository.git("commit", "-q", "--amend", "-m", "Add the tax"),
      // A commit hook's review comes in between.
      async () => {
        repository.write({ "src/hook.js": "export {};\n" });
        repository.git("add", "src/hook.js");
        await review({ scope: { kind: "staged" } });
        repository.git("rm", "-qf", "src/hook.js");
        rebaseOn({ "NOTES.md": "The total.\n" });
      },
      () => {},
    ];
    for (const move of moves) {
      await move();
      const report = await review();
      expect(requests).toEqual([]);
      expect(report).toMatchObject({ status: "complete", exitCode: 1, findings: [{ id: "F1" }] });
      expect(verdicts(report)).toEqual(verdicts(first));
    }
  });

  it("is read again only where the base changed what it uses, or gained a caller", async () => {
    const { review, rebaseOn, read, requests } = await reviewedBranch();
    const moves = [
      [{ "src/lib/money.js": money(0) }, "src/tax.js"],
      [{ "src/rates.json": '{ "vat": 19 }\n' }, "src/tax.js"],
      [{ "package.json": manifest("5.0.0") }, "src/tax.js"],
      [{ "src/page.js": "export const page = () => total([]);\n" }, "src/cart.js"],
    ];
    for (const [files, concerned] of moves) {
      rebaseOn(files);
      expect((await review()).exitCode).toBe(1);
      expect(read()).toEqual([concerned]);
    }
    expect(requests.map(({ name }) => name)).toContain("recheck");
  });

  it("is read again for a wrapped import, a dotted file name and a version on its own line", async () => {
    const { repository, review, rebaseOn, read } = await reviewedBranch();
    const pom = (version) => `<artifactId>tax</artifactId>\n<version>${version}</version>\n`;
    const post = (times) =>
      `import {\n  default as charge,\n} from "./fee.data.js";\nexport function post() {\n  return charge * ${times};\n}\n`;
    rebaseOn({
      "src/fee.data.js": "export default 1;\n",
      "src/post.js": post(1),
      "pom.xml": pom(1),
    });
    repository.commit({ "src/post.js": post(2) });
    await review();

    rebaseOn({ "src/fee.data.js": "export default 2;\n" });
    await review();
    expect(read()).toEqual(["src/post.js"]);
    rebaseOn({ "pom.xml": pom(2) });
    await review();
    expect(read()).toContain("src/tax.js");
  });

  it("is not vouched for by another level, focus or rules, or by a run that failed", async () => {
    const { model, review, rebaseOn, read } = await reviewedBranch();
    const isReadWhole = async (options = {}) => {
      await review(options);
      return new Set(read()).size === 3;
    };
    rebaseOn({ "NOTES.md": "Notes\n" });
    expect(await isReadWhole({ level: "inline" })).toBe(true);
    expect(await isReadWhole({ focus: "speed" })).toBe(true);
    rebaseOn({ "AGENTS.md": "Money is counted in cents.\n" });
    model.isDown = true;
    expect((await review()).status).toBe("incomplete");
    model.isDown = false;
    expect(await isReadWhole()).toBe(true);
  });

  it("is not vouched for by a reading that the budget cut short", async () => {
    const { review, rebaseOn, read } = await reviewedBranch();
    const short = await review({ full: true, cache: false, budgetTokens: 20_000 });
    expect([short.status, short.notes.join()]).toEqual([
      "complete",
      expect.stringMatching(/cut short/),
    ]);
    rebaseOn({ "NOTES.md": "Notes\n" });
    await review();
    expect(new Set(read()).size).toBe(3);
  });

  it("has its finding again after it was wrongly recorded as fixed", async () => {
    const { model, repository, review, rebaseOn } = await reviewedBranch();
    await inquest(repository, ["triage", "F1", "--fixed"]);
    rebaseOn({ "NOTES.md": "Notes\n" });
    model.claims = [offByOne()];
    expect((await review()).exitCode).toBe(1);
  });

  it("costs no call on a fresh machine, until a dismissal is taken back", async () => {
    const { pull, model, publish, freshMachine } = await setScene(FORGES[0].start);
    const again = async () => {
      model.requests.length = 0;
      const { exitCode } = await publish({ cache: true }, freshMachine());
      return [exitCode, model.requests.length > 0];
    };
    model.say(OFF_BY_ONE);
    await publish();
    expect(await again()).toEqual([1, false]);
    const dismissal = pull.add({ author: MAINTAINER, body: "inquest dismiss F1 It is meant." });
    expect(await again()).toEqual([0, false]);
    expect(await again()).toEqual([0, false]);
    pull.notes.splice(pull.notes.indexOf(dismissal), 1);
    expect(await again()).toEqual([1, true]);

    pull.summaries()[0].author = STRANGER;
    expect(await again()).toEqual([1, true]);
  });
});

describe("after an edit", () => {
  it("only the edited function and its callers are read, unless a shared line changed", async () => {
    const { repository, review, requests } = await reviewedBranch();
    const part = (name, body) =>
      `export function ${name}() {\n${"  step();\n".repeat(15)}  ${body};\n}\n`;
    const file = (value, limit = 1) =>
      `const LIMIT = ${limit};\n${part("first", "edited()")}${part("apart", "far()")}${part("edited", value)}`;
    const briefAfter = async (text) => {
      repository.commit({ "src/steps.js": text });
      await review();
      return requests.find(({ role }) => role === "finder")!.brief;
    };
    expect(await briefAfter(file("one()"))).toContain("far()");
    const brief = await briefAfter(file("two()"));
    expect(brief).toMatch(/\+ +edited\(\);[^]*\+ +two\(\);/);
    expect(brief).not.toContain("far()");
    expect(await briefAfter(file("two()", 2))).toContain("far()");
  });

  it("every file is read again if the edit brings in a rule for all of them", async () => {
    const { repository, review, rebaseOn, read } = await reviewedBranch();
    const trigger = "primary: [{paths: [src/tax.js], added: '1, 9'}]";
    rebaseOn({ ".inquest/paths/tax.md": `---\n${trigger}\n---\n- TA-001 Count cents\n` });
    await review();
    repository.commit({ "src/tax.js": TAX.replace("0, 9", "1, 9") });
    expect([(await review()).rereview.mode, new Set(read()).size]).toEqual(["fast", 3]);
  });

  it("a finding keeps its id, and a new one never takes an earlier one's", async () => {
    const { model, repository, review } = await reviewedBranch();
    const idsAfter = async (files) => {
      repository.commit(files);
      return (await review()).findings.map(({ id, file }) => `${id} ${file}`).sort();
    };
    const inTax = (quote) => offByOne({ file: "src/tax.js", line: 6, quote, severity: "critical" });
    model.claims = [inTax("clamp(net, 1, 9)")];
    const both = { "src/tax.js": TAX.replace("0, 9", "1, 9"), "src/rates.json": "{\n" };
    const ids = await idsAfter(both);
    expect(ids).toEqual(["F1 src/cart.js", "F2 src/tax.js", "F3 src/rates.json"]);
    model.claims = [];
    expect(await idsAfter({ "src/cart.js": CART, "src/tax.js": null })).toEqual([ids[2]]);
    model.claims = [offByOne({ file: "src/pay.js", line: 2, quote: "send();" })];
    expect(await idsAfter({ "src/rates.json": "{}\n" })).toEqual(["F4 src/pay.js"]);
  });
});
