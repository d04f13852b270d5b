// It needs no service, but takes too long for `npm test`.
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { beforeAll, expect, test } from "vitest";
import type { ReviewOptions } from "../../src/index.js";
import { claim, finderAnswer, usualAnswer } from "../support/answers.js";
import { reviewIn } from "../support/inquest.js";
import { type Received, startModelServer, toolCall } from "../support/model-server.js";
import {
  createRepository,
  repositoryAt,
  scratchFolder,
  type TestRepository,
} from "../support/repository.js";

const DEFAULT_BUDGET = 3_000_000;
const CLAIMS_PER_FINDER = 3;
const LONG = { timeout: 600_000 };

let repository: TestRepository;
let addedLines: Map<string, { line: number; quote: string }[]>;

/** 150 source files of two installed packages. The change writes up to 60 lines of each and removes 3. */
function changeOfInstalledFiles() {
  const modules = fileURLToPath(new URL("../../node_modules/", import.meta.url));
  const paths = ["undici/lib", "ajv/lib"]
    .flatMap((folder) =>
      readdirSync(modules + folder, { recursive: true, encoding: "utf8" })
        .filter((name) => /\.[jt]s$/.test(name) && !name.includes("wasm"))
        .map((name) => `${folder}/${name}`)
        .sort(),
    )
    .slice(0, 150);
  const after = paths.map((path) => [path, readFileSync(modules + path, "utf8")]);
  const before = after.map(([path, text]) => {
    const lines = text.split("\n");
    return [path, lines.toSpliced(lines.length / 3, 60, "// To do.", "//", "//").join("\n")];
  });
  return createRepository(Object.fromEntries(before), Object.fromEntries(after));
}

beforeAll(() => {
  // With this variable, the last commit of that clone is reviewed instead.
  const clone = process.env.BUDGET_TEST_CLONE;
  repository = clone ? repositoryAt(clone) : changeOfInstalledFiles();
  addedLines = new Map();
  for (const path of repository
    .git("diff", "--name-only", "--diff-filter=d", "HEAD~")
    .split("\n")) {
    const lines = repository.read(path).split("\n");
    const hunks = repository
      .git("diff", "-U0", "HEAD~", "--", path)
      .matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm);
    const added = [...hunks].flatMap(([, start, length = 1]) =>
      Array.from({ length: +length }, (_, index) => ({
        line: +start + index,
        quote: lines[+start + index - 1].trim(),
      })),
    );
    addedLines.set(
      path,
      added.filter(({ quote }) => quote.length > 20 && quote.length < 200),
    );
  }
}, LONG.timeout);

interface Habits {
  /** Its server caches prompts. */
  caches?: boolean;
  rounds?: number;
  /** The tokens of its answer, with the thinking. A tool call takes a third as many. */
  output?: number;
}

/** A model that reads one file a round, and makes claims about lines that the change added. */
function scriptedModel({ caches = true, rounds = 3, output = 1_500 }: Habits) {
  const prompts: string[] = [];
  let turn = 0;
  const next = <T>(items: T[]) => items[turn++ % items.length];

  function usageOf({ body }: Received, written: number) {
    const prompt = JSON.stringify([body.tools, body.messages]);
    let cached = 0;
    for (const earlier of caches ? prompts : []) {
      while (cached + 512 < prompt.length && earlier.startsWith(prompt.slice(0, cached + 512))) {
        cached += 512;
      }
    }
    prompts.push(prompt);
    return {
      prompt_tokens: Math.ceil(prompt.length / 4),
      prompt_tokens_details: { cached_tokens: cached / 4 },
      completion_tokens: Math.min(written, body.max_tokens),
    };
  }

  function claimsOf({ files, name }: Received) {
    const claimable = files.filter((file) => addedLines.get(file)?.length);
    if (name === "interactions" || claimable.length === 0) return [];
    return Array.from({ length: CLAIMS_PER_FINDER }, () => {
      const file = next(claimable);
      const place = next(addedLines.get(file)!);
      return claim({ file, ...place, summary: `Wrong: ${place.quote}`, slug: `fault-${turn}` });
    });
  }

  return (received: Received) => {
    const { body, role, files, candidates } = received;
    const paths = [...files, ...candidates.map(({ file }) => file)];
    const reads = body.messages.filter((message) => message.role === "tool").length;
    const mayRead = body.tools.length > 1 && typeof body.tool_choice !== "object";
    if (mayRead && reads < rounds) {
      return toolCall(received, "read", { path: next(paths) }, usageOf(received, output / 3));
    }
    const answer =
      role === "finder" ? finderAnswer(received, claimsOf(received)) : usualAnswer(received);
    return toolCall(received, "submit", answer, usageOf(received, output));
  };
}

async function reviewWith(habits: Habits, options: ReviewOptions = {}) {
  const server = await startModelServer(scriptedModel(habits));
  const warnings: string[] = [];
  let estimate;
  const report = await reviewIn(repository, {
    ...server.options,
    scope: { kind: "since", ref: "HEAD~" },
    contextWindow: 200_000,
    env: { INQUEST_STATE_DIR: scratchFolder("state") },
    onProgress(event) {
      if (event.type === "estimate") estimate = event.estimate;
      if (event.type === "warning" && server.requests.length === 0) warnings.push(event.message);
    },
    ...options,
  });
  const { inputTokens, cachedTokens, outputTokens, requests } = report.usage;
  const counted = Math.round(inputTokens - 0.9 * cachedTokens + outputTokens);
  const notes = report.notes.filter((note) => note.includes("cut short"));
  const { level, candidates, files } = report;
  const figures = { files: files.length, level, candidates, requests, inputTokens, counted };
  console.info(JSON.stringify({ habits, ...figures, estimate, notes }));

  expect(report.problems).toEqual([]);
  expect(report.status).toBe("complete");
  expect(report.findings.length).toBeGreaterThan(0);
  expect(report.findings.filter(({ verdict }) => verdict === "unverified")).toEqual([]);
  expect(counted).toBeLessThanOrEqual(options.budgetTokens ?? DEFAULT_BUDGET);
  return { report, counted, estimate, warnings, notes };
}

test(
  "150 files are complete within the default budget, and within 30% of the estimate",
  LONG,
  async () => {
    const { report, counted, estimate, notes } = await reviewWith({});
    expect(report.files.length).toBeGreaterThan(130);
    // It would not fit if cached tokens counted in full.
    expect(report.usage.inputTokens).toBeGreaterThan(DEFAULT_BUDGET);
    expect(Math.abs(counted / estimate.countedTokens - 1)).toBeLessThan(0.3);
    expect(Math.abs(report.usage.inputTokens / estimate.inputTokens - 1)).toBeLessThan(0.3);
    expect(notes).toEqual([]);
  },
);

test.each([
  ["a server that caches nothing", { caches: false }],
  ["a model that would read for ever, and thinks at length", { rounds: Infinity, output: 9_000 }],
])(
  "they are complete with %s, and the report says that reading was cut short",
  LONG,
  async (_, habits) => {
    const { notes } = await reviewWith(habits);
    expect(notes).toContainEqual(expect.stringContaining("by the budget"));
  },
);

test(
  "a budget below the estimate is warned of before any request, and buys a whole review",
  LONG,
  async () => {
    const { warnings, notes } = await reviewWith({}, { budgetTokens: 750_000 });
    expect(warnings).toEqual([expect.stringMatching(/will not fit.*cut short.*--budget-tokens/)]);
    expect(notes).toEqual([expect.stringContaining("by the budget")]);
  },
);
