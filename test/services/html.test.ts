import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { file, finding, FULL, PATCHES, poisoned, report } from "../formats/sample-report.js";
import { type FilePatch, present, type Report } from "../support/internals.js";
import { scratchFolder } from "../support/repository.js";

let browser: Browser;

beforeAll(async () => {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" });
  browser = await chromium.launch({ executablePath: executablePath.trim() });
});

afterAll(() => browser.close());

/** `events` gathers what must not happen: a request, a dialog, an error, a breach of the policy. */
async function open(data: Report, patches: FilePatch[] = PATCHES, options = {}) {
  const path = join(scratchFolder(), "report.html");
  writeFileSync(path, await present(data, { format: "html", patches }));
  const url = pathToFileURL(path).href;
  const page = await browser.newPage(options);
  onTestFinished(() => page.close());
  const events: string[] = [];
  page.on("request", (request) => request.url() !== url && events.push(request.url()));
  page.on("console", (message) => events.push(message.text()));
  page.on("pageerror", (error) => events.push(error.message));
  page.on("dialog", (dialog) => {
    events.push(dialog.message());
    void dialog.dismiss();
  });
  await page.goto(url);
  return { page, events };
}

const visible = (page: Page, selector: string, attribute: string) =>
  page
    .locator(`${selector}:visible`)
    .evaluateAll((elements, name) => elements.map((each) => each.getAttribute(name)), attribute);
const cards = async (page: Page) => (await visible(page, ".card", "id")).join(" ");
const files = (page: Page) => visible(page, ".file", "data-path");

async function focusAfter(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
  return page.evaluate(() => document.activeElement!.id || document.activeElement!.textContent);
}

test("findings lead the page, and are linked under their lines, in one diff for a split file", async () => {
  const { page, events } = await open(FULL);
  expect(await page.locator("main > *").first().getAttribute("id")).toBe("F1");
  expect(await page.locator("#F1 .proof").innerText()).toMatch(
    /TypeError: no price[^]*total\(\[\]\)/,
  );
  expect(await page.locator(".section").count()).toBe(4);
  await page.getByText("What was checked").click();
  const above = (id: string) => page.locator(`.line:has(+ #${id}-in-diff)`).textContent();
  expect(await above("F1")).toContain("i <= items.length");
  expect(await above("F2")).toContain("items.length === 0");
  const cart = page.locator('.file[data-path="src/cart.ts"]');
  expect(await cart.locator(".line").last().textContent()).toBe("const CAP = 50;");
  expect(await page.locator("#F5 .cited").textContent()).toContain("export function total");
  expect(await page.locator(".funnel b").allTextContents()).toEqual(["8", "7", "6", "5", "1"]);
  const coverage = await page.locator("#coverage tr").allInnerTexts();
  expect(coverage.slice(0, 2)).toEqual([
    "File\tRole\tStatus\tline-scan\tcross-file\tsecurity",
    "src/cart.ts\thub\treviewed\t✓\t✓\t–",
  ]);
  expect(events).toEqual([]);
});

test("the buttons copy a test, a fix and a prompt, or select them if they may not", async () => {
  const { page, events } = await open(FULL, PATCHES, { permissions: ["clipboard-read"] });
  const copied = async (selector: string) => {
    await page.locator(selector).click();
    await page.locator(selector, { hasText: "Copied" }).waitFor();
    return page.evaluate(() => navigator.clipboard.readText());
  };
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  expect(await copied("#F1 .proof button >> nth=0")).toBe("assert.equal(total([]), 0);");
  expect(await copied("#F1 .proof button >> nth=1")).toBe("-wrong\n+right");
  expect(await copied("#F1 .byline button")).toMatch(/src\/cart.ts:7[^]*total\(\[\]\), 0\);$/);

  await page.evaluate(() => Object.defineProperty(navigator, "clipboard", { value: undefined }));
  await page.locator("#F2 .byline button").click();
  expect(await page.evaluate(() => String(getSelection()))).toContain("An empty cart");
  expect(events).toEqual([]);
});

test("code is coloured, even where a hunk begins inside a comment or a docstring", async () => {
  const hunks = {
    "a.ts": ["  * if it's so", "  */", "-let a = `x", "+let a = `y", " z`.if + go(1); // end"],
    "b.py": ["     if it's so", '     """', "+    return go(1)"],
  };
  const { page } = await open(
    report({ files: Object.keys(hunks).map((path) => file(path)) }),
    Object.entries(hunks).map(([path, lines]) => ({
      path,
      hunks: [{ oldStart: 9, newStart: 9, lines }],
    })),
  );
  const texts = (kind: string) => page.locator(`.line .${kind}`).allTextContents();
  expect(await texts("keyword")).toEqual(["let", "let", "return"]);
  expect(await texts("comment")).toEqual([" * if it's so", " */", "// end"]);
  expect(await texts("string")).toEqual(["`x", "`y", "z`", "    if it's so", '    """']);
  expect(await texts("call")).toEqual(["go", "go"]);
});

test("the filters narrow cards, index and files", async () => {
  const { page } = await open(FULL);
  await page.getByRole("checkbox", { name: "low" }).uncheck();
  expect(await cards(page)).toBe("F1 F2 F3 L1");
  await page.getByLabel("Verdict").selectOption("plausible");
  expect(await visible(page, "#index li", "data-card")).toEqual(["F2"]);
  await page.getByLabel("Only files with findings").check();
  expect(await files(page)).toEqual(["src/cart.ts"]);
  expect(await page.getByRole("status").textContent()).toBe(
    "Showing 1 of 5 findings, 1 of 5 files",
  );
  await page.keyboard.press("Escape");
  await page.getByRole("searchbox").fill("YARN");
  await page.getByText("What was checked").click();
  expect(await files(page)).toEqual(["yarn.lock"]);
  expect(await visible(page, "#coverage tbody tr", "data-path")).toEqual(["yarn.lock"]);
});

test("the keyboard reaches findings by rank, files and the filter", async () => {
  const { page, events } = await open(FULL);
  expect(await focusAfter(page, "j")).toBe("F1");
  expect(await focusAfter(page, "j", "j", "k")).toBe("F2");
  expect(await focusAfter(page, "Tab", "Enter")).toBe("F2-in-diff");
  expect(await focusAfter(page, "n")).toContain("src/checkout.ts");
  expect(await focusAfter(page, "p", "p", "Enter")).toContain("yarn.lock");
  await page.locator(".aside", { hasText: "excluded: A lockfile" }).waitFor();
  expect(await focusAfter(page, "/", ..."rounding".split(""), "Enter")).toBe("F4");
  expect(await cards(page)).toBe("F4");
  expect(await focusAfter(page, "Escape", "j")).toBe("F5");
  await page.locator('#index a[href="#F2"]').press("Enter");
  expect(await focusAfter(page)).toBe("F2");
  expect(events).toEqual([]);
});

test("hostile text stays text, in late-drawn files too", async () => {
  const { page, events } = await open(poisoned(FULL), poisoned(PATCHES));
  await page
    .locator("details")
    .evaluateAll((all) => all.forEach((each) => each.setAttribute("open", "")));
  await expect.poll(() => page.locator("script").count()).toBe(1);
  expect(await page.locator("img, [onfocus], [onerror], main a:not([href^='#'])").count()).toBe(0);
  expect(await page.locator(".card").first().innerText()).toContain("<script>alert(1)</script>");
  expect(await page.locator(".line.added").first().innerText()).toContain("<U+202E>");
  expect(events).toEqual([]);
});

test("the policy refuses even a request for inline data", async () => {
  const { page } = await open(report());
  await expect(page.evaluate(() => fetch("data:,text"))).rejects.toThrow("Failed to fetch");
});

test("it follows the dark scheme, fits a phone, and reads without its script", async () => {
  const viewport = { width: 375, height: 700 };
  const { page } = await open(FULL, PATCHES, {
    colorScheme: "dark",
    viewport,
    javaScriptEnabled: false,
  });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(viewport.width);
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(await background()).toBe("rgb(18, 20, 23)");
  await page.emulateMedia({ colorScheme: "light" });
  expect(await background()).toBe("rgb(246, 246, 244)");
  expect(await cards(page)).toBe("F1 F2 F3 F4 F5 L1");
});

test("a review of 2,000 files draws a diff only when it is opened", async () => {
  const paths = Array.from({ length: 2000 }, (_, index) => `src/module-${index}.ts`);
  const patches = paths.map((path) => {
    const lines = Array.from(
      { length: 70 },
      (_, line) => `${line === 35 ? "+" : " "}${path} ${line}`,
    );
    return { path, hunks: [{ oldStart: 1, newStart: 1, lines }] };
  });
  const findings = [finding({ file: "src/module-1500.ts" })];
  const { page, events } = await open(
    report({ files: paths.map((path) => file(path)), findings }),
    patches,
  );
  expect(await page.locator(".line").count()).toBeLessThan(5000);
  expect(await focusAfter(page, "j")).toBe("F1");
  await page.getByRole("searchbox").fill("module-1999");
  expect(await files(page)).toEqual(["src/module-1999.ts"]);
  await focusAfter(page, "Enter", "n", "Enter");
  expect(await page.locator(".file:visible .added").textContent()).toBe("src/module-1999.ts 35");
  expect(await page.locator(".file:visible .line:visible").count()).toBe(7);
  expect(events).toEqual([]);
});
