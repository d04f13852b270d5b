import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { openStored, publishRun, readSummaryMarker } from "../support/internals.js";
import type { Files } from "../support/repository.js";
import type { Pull } from "./forge-server.js";
import { cart, FIXED_LOOP, FORGES, LOOP, OFF_BY_ONE, setScene } from "./scene.js";

const value = (n: number) => `export const value${n} = ${n};`;
const values = (length: number) => Array.from({ length }, (_, index) => value(index + 1));
const fileOf = (lines: string[]) => `${lines.join("\n")}\n`;
const threadOf = (pull: Pull, summary: string) =>
  pull.threads().find(({ body }) => body.includes(summary));

describe.each(FORGES)("on $name", ({ name, start }) => {
  test("comments go only where the forge's diff has the lines", async () => {
    const before = values(60);
    const edit = (line: string) => line.replace("= ", "= -");
    const after = before.map((line, index) => ([5, 6, 14].includes(index + 1) ? edit(line) : line));
    after.splice(39, 1);
    const { forge, pull, model, publish } = await setScene(
      start,
      { "old.js": fileOf(before) },
      { "old.js": null, "new.js": fileOf(after) },
    );
    const at = (summary: string, line: number, last = line) => {
      const quote = after.slice(line - 1, last).join("\n");
      return { file: "new.js", summary, slug: summary.toLowerCase(), line, quote };
    };
    model.say(
      at("Range", 5, 6),
      at("Context", 16),
      { ...at("Removed", 40), quote: value(40), side: "old" },
      at("Across", 8, 14),
      { ...at("Outside", 27), also: [{ file: "new.js", line: 5, quote: after[4] }] },
      { ...at("Minor", 14), severity: "low" },
    );
    expect((await publish({ level: "medium" })).findings).toHaveLength(6);

    const positions = {
      GitHub: {
        Range: { path: "new.js", start_line: 5, line: 6, side: "RIGHT" },
        Context: { line: 16, side: "RIGHT" },
        Removed: { line: 40, side: "LEFT" },
      },
      GitLab: {
        Range: { old_path: "old.js", new_path: "new.js", new_line: 5 },
        Context: { old_line: 16, new_line: 16 },
        Removed: { old_line: 40 },
      },
    }[name]!;
    for (const [summary, position] of Object.entries(positions)) {
      expect(threadOf(pull, summary)?.position).toMatchObject(position);
    }
    expect(pull.threads()).toHaveLength(3);
    const [{ body }] = pull.summaries();
    expect(body.match(/\*\*Impact:/g)).toHaveLength(3);
    const files = `${forge.address}/team/shop/${name === "GitHub" ? "blob" : "-/blob"}`;
    expect(body).toContain(`[\`new.js:27\`](${files}/${pull.head()}/new.js#L27)`);
    expect(body).toContain("<br>`new.js:40 (removed)`");
  });
});

describe("on any forge", () => {
  const { start } = FORGES[0];

  test("a suggestion is offered only if it applies and still parses", async () => {
    const suggestions = {
      fits: FIXED_LOOP,
      "repeats-above": `  let sum = 0;\n${FIXED_LOOP}`,
      "repeats-below": `${FIXED_LOOP}\nsum += items[i].price;`,
      "lacks-brace": FIXED_LOOP.replace(" {", ""),
      "lacks-bracket": FIXED_LOOP.replace(")", ""),
      "hidden-character": `${FIXED_LOOP} // \u202e`,
    };
    const rows = Object.entries(suggestions);
    const files: Files = Object.fromEntries(rows.map(([key]) => [`${key}.js`, cart()]));
    const { pull, model, publish } = await setScene(start, undefined, files);
    model.say(
      ...rows.map(([key, suggestion]) => {
        return { file: `${key}.js`, line: 3, quote: LOOP, summary: key, slug: key, suggestion };
      }),
    );
    await publish();

    const offered = rows.filter(([key]) => threadOf(pull, key)!.body.includes("```suggestion"));
    expect(offered.map(([key]) => key)).toEqual(["fits"]);
    expect(threadOf(pull, "repeats-above")!.body).toContain(suggestions["repeats-above"]);
  });

  test("commands, mentions, HTML and escape sequences are shown as text", async () => {
    const { pull, model, machine, publish } = await setScene(start);
    const text =
      "a\n/merge\n@all\n::error::x\n<script>alert(1)</script>\n\u001b[2J <!-- inquest:summary";
    const words = { summary: text, why: `/merge\n${text}`, impact: text, fix: text };
    const minor = { line: 6, quote: "return Math.round(sum);", severity: "low", slug: "minor" };
    model.say({ ...OFF_BY_ONE, ...words }, { ...OFF_BY_ONE, ...words, ...minor });
    await publish();

    expect(pull.notes).toHaveLength(2);
    for (const { body } of pull.notes) {
      expect(body).toContain("&lt;script&gt;");
      expect(body).not.toMatch(/^\s*\/merge|@all|^\s*::error|<script|.<!--/m);
      expect(body).not.toContain("\u001b");
    }

    // A test cannot be escaped, so it is shown only if it has no mention and no marker.
    const { run, report } = await openStored(machine);
    const tests = ['import "@shop/tax";\n@Test\nkept', "// @all\nleft out", "<!-- x -->\nleft out"];
    const findings = tests.map((test, n) => {
      const proof = { reproduced: true, test, output: "", patch: "" };
      return { ...report!.findings[1], id: `F${n + 1}`, slug: `s${n}`, proof };
    });
    await publishRun(run, { ...report!, findings }, run.manifest.pullRequest!);
    expect(pull.summaries()[0].body.match(/^ *(kept|left out)$/gm)).toEqual(["  kept"]);
  });

  test("a comment that the forge refuses goes to the summary, and the others are posted", async () => {
    const { pull, model, publish } = await setScene(start, undefined, {
      "v.js": fileOf(values(3)),
    });
    model.say(
      ...[1, 2, 3].map((line) => ({ file: "v.js", line, quote: value(line), slug: `s${line}` })),
    );
    pull.gateway = ({ body }, pass) =>
      body?.comments?.some(({ line }) => line === 2) ? [422, "Unprocessable"] : pass();
    const events = [];
    await publish({ onProgress: (event) => events.push(event) });
    expect(JSON.stringify(events)).toMatch(/1 finding is only in the summary[^"]*422/);
    expect(
      pull
        .threads()
        .map(({ position }) => position!.line as number)
        .sort((a, b) => a - b),
    ).toEqual([1, 3]);
    expect(pull.summaries()[0].body.match(/\*\*Impact:/g)).toHaveLength(1);
  });

  test("too long a summary loses whole findings by rank, and its state keeps the blockers", async () => {
    const names = Array.from({ length: 6 }, (_, index) => `f${index}.js`);
    const files = Object.fromEntries(names.map((name) => [name, cart()]));
    const { pull, model, publish } = await setScene(start, undefined, files);
    // It does not compress, and it grows when it is escaped.
    let seed = 0;
    const noise = () =>
      createHash("shake128", { outputLength: 1900 })
        .update(String(seed++))
        .digest("base64")
        .replace(/[a-z]/g, "$&<");
    model.say(
      ...names.map((file, index) => {
        const words = { why: noise(), impact: noise(), fix: noise(), slug: `s${index}` };
        return { ...OFF_BY_ONE, file, ...words, severity: index === 5 ? "high" : "medium" };
      }),
    );
    pull.gateway = ({ url }, pass) => (url.pathname.endsWith("/files") ? [200, []] : pass());
    const { findings } = await publish();

    const [{ body }] = pull.summaries();
    const shown = findings.filter(({ file }) => body.includes(`\`${file}:3\``));
    expect(body.length).toBeLessThanOrEqual(65_536);
    expect(shown).toEqual(findings.slice(0, shown.length));
    expect(shown[0].file).toBe("f5.js");
    expect(body.match(/\*\*Fix:/g)).toHaveLength(shown.length);
    expect(body).toContain(`Not shown: ${6 - shown.length} findings`);

    expect(readSummaryMarker(body)!.state).toMatchObject({
      complete: false,
      findings: [{ file: "f5.js" }],
    });
    // Shortened, every finding is still there for a fresh clone.
    const { report, lost } = readSummaryMarker(body)!.review!;
    expect([report.findings.length, report.blockers, lost]).toEqual([
      6,
      1,
      { findings: 0, blockers: 0 },
    ]);
  });
});
