// Reports built by hand, for the states that no single review reaches.
import { type Finding, NO_USAGE, type Report, reportSchema } from "../support/internals.js";

const CART = [
  'import { rateFor } from "./tax";',
  "",
  "/** What the customer pays, in cents. */",
  "export function total(items: Item[], region: Region) {",
  "  const rate = rateFor(region);",
  "  let sum = 0;",
  "  for (let i = 0; i <= items.length; i++) {",
  "    sum += items[i].price * items[i].quantity;",
  "  }",
  "  return Math.round(sum * (1 + rate));",
  "}",
];

const unchanged = (lines: string[]) => lines.map((line) => ` ${line}`);

/** src/cart.ts is split in two, and its later part comes first. */
export const PATCHES = [
  {
    path: "src/cart.ts",
    hunks: [
      {
        oldStart: 41,
        newStart: 40,
        lines: [" // Discounts", "-const CAP = 5;", "+const CAP = 50;"],
      },
    ],
  },
  {
    path: "src/cart.ts",
    hunks: [
      {
        oldStart: 1,
        newStart: 1,
        lines: [
          ...unchanged(CART.slice(0, 6)),
          "-  if (items.length === 0) return 0;",
          "-  for (let i = 0; i < items.length; i++) {",
          `+${CART[6]}`,
          ...unchanged(CART.slice(7)),
        ],
      },
    ],
  },
  {
    path: "src/tax.ts",
    hunks: [
      { oldStart: 1, newStart: 1, lines: ["+export const rateFor = (region) => RATES[region];"] },
    ],
  },
];

export function finding(fields: Partial<Finding> = {}): Finding {
  const line = fields.line ?? 7;
  return {
    id: "F1",
    fingerprint: `print-${fields.id ?? "F1"}`,
    codeHash: "code",
    file: "src/cart.ts",
    line,
    endLine: line,
    quote: CART[line - 1] ?? "",
    frame: { start: 1, lines: CART },
    summary: "The loop reads one item past the end",
    why: "The bound is inclusive, so the last turn indexes `items[items.length]`",
    impact: "Any cart, even an empty one: total() throws a TypeError, and checkout fails with it",
    fix: "Stop at `i < items.length`",
    severity: "high",
    category: "correctness",
    slug: "off-by-one",
    verdict: "confirmed",
    source: "line-scan",
    alsoFoundBy: [],
    blocking: false,
    held: false,
    also: [],
    notes: [],
    ...fields,
  };
}

export function file(path: string, fields = {}): Report["files"][number] {
  return { path, status: "reviewed", added: 2, removed: 1, readBy: ["line-scan"], ...fields };
}

const some = <T>(...items: T[]) => ({ items, omitted: 0 });
const USAGE = {
  requests: 7,
  inputTokens: 41_200,
  cachedTokens: 30_000,
  outputTokens: 2100,
  costUsd: 0.0834,
  seconds: 31,
};

/** A complete review that found nothing, unless `fields` say otherwise. */
export function report(fields: Partial<Report> = {}): Report {
  const findings = fields.findings ?? [];
  const blockers = findings.filter(({ blocking }) => blocking).length;
  return reportSchema.parse({
    schemaVersion: 1,
    run: "run-1",
    date: "2026-03-04T10:00:00Z",
    status: "complete",
    blockers,
    exitCode: blockers > 0 ? 1 : 0,
    gate: { failOn: "high", allowIncomplete: false, exclusionsBroken: false, tasksAnswered: 7 },
    scope: {
      kind: "branch",
      base: "aaaa",
      head: "bbbb",
      description: "cart against main",
      leftOut: [],
    },
    level: "medium",
    model: "vendor:model",
    files: [file("src/cart.ts"), file("src/tax.ts")],
    rules: [],
    checks: [],
    leads: [],
    passes: [],
    candidates: findings.length + (fields.merged ?? 0) + (fields.dropped?.length ?? 0),
    merged: 0,
    findings,
    dropped: [],
    problems: [],
    notes: [],
    usage: { ...USAGE, reusedTasks: 0, byRole: {} },
    map: {
      files: [],
      symbols: some(),
      definitions: some(),
      predicates: some(),
      peers: some(),
      dependencies: some(),
      notes: [],
    },
    peers: [],
    predicates: [],
    gaps: [],
    ...fields,
  });
}

export const UNUSED = { ...NO_USAGE, reusedTasks: 0, byRole: {} };

const place = (path: string, line: number, quote = "total(cart)") => ({ file: path, line, quote });

const FINDINGS = [
  finding({
    blocking: true,
    symbol: "total",
    confidence: 9,
    intent: "No sibling loops this way",
    verification: "checkout() passes the cart unguarded",
    evidence: place("src/checkout.ts", 3),
    alsoFoundBy: ["cross-file"],
    also: [place("src/checkout.ts", 3)],
    notes: ["Raised from medium by two precedents"],
    suggestion: "  for (let i = 0; i < items.length; i++) {",
    proof: {
      reproduced: true,
      test: "assert.equal(total([]), 0);",
      testFile: "test/cart.test.ts",
      output: "TypeError: no price",
      patch: "-wrong\n+right",
    },
  }),
  finding({
    id: "F2",
    side: "old",
    frame: { start: 7, lines: ["  if (items.length === 0) return 0;"] },
    summary: "An empty cart is no longer handled",
    severity: "medium",
    category: "spec",
    slug: "lost-guard",
    verdict: "plausible",
    verification: "It matters only if a caller passes no items",
    section: "Empty carts cost nothing",
    outcome: "parked",
    outcomeReason: "The spec and the code disagree",
    options: ["Align the code", "Annotate the spec"],
  }),
  finding({
    id: "F3",
    line: 5,
    summary: "The region is logged",
    severity: "critical",
    category: "security",
    slug: "leak",
    outcome: "fixed",
    outcomeReason: "The log line is gone",
  }),
  finding({
    id: "F4",
    line: 10,
    summary: "Rounding is written again",
    severity: "low",
    category: "reuse",
    slug: "duplicate-helper",
    safe: true,
    rule: { id: "RE-001", source: "AGENTS.md", text: "Use the money helpers", hardBlocker: false },
  }),
  finding({
    id: "F5",
    file: "src/checkout.ts",
    line: 4,
    summary: "The name hides the unit",
    severity: "low",
    category: "design",
    slug: "naming",
    held: true,
    triage: { decision: "skip", reason: "After the release", date: "2026-03-05T09:00:00Z" },
  }),
];

const SITE = { file: "src/checkout.ts", line: 3, text: "total(cart)" };

const MAP: Report["map"] = {
  files: [
    { path: "src/cart.ts", cluster: "src", role: "hub", added: 2, removed: 1, symbols: ["total"] },
  ],
  symbols: some({
    name: "total",
    file: "src/cart.ts",
    line: 4,
    change: "changed",
    callers: { items: [{ ...SITE, byName: true }], omitted: 4 },
    wiring: some(),
    tests: some(),
  }),
  definitions: some({ ...SITE, name: "rateFor", calledFrom: "src/cart.ts" }),
  predicates: some({
    type: "Region",
    values: ["eu", "us"],
    added: ["us"],
    sites: some({ ...SITE, accepts: ["eu"] }),
  }),
  peers: some({ file: "src/tax.ts", peers: ["src/fee.ts"] }),
  dependencies: some({
    ecosystem: "npm",
    name: "dinero",
    file: "package.json",
    change: "bumped",
    from: "1.0.0",
    to: "2.0.0",
    direct: true,
  }),
  history: {
    precedents: some({
      file: "src/cart.ts",
      start: 7,
      end: 9,
      commit: "c0ffee",
      date: "2026-01-02",
      subject: "Sum by index",
      fixedBy: "facade",
    }),
    coChanges: some({ file: "src/cart.ts", partner: "src/invoice.ts", together: 9, of: 10 }),
  },
  notes: ["No grammar for Kotlin"],
};

/** Every optional part of a report at once. */
export const FULL = report({
  status: "incomplete",
  findings: FINDINGS,
  merged: 1,
  files: [
    file("src/cart.ts", { readBy: ["line-scan", "cross-file"] }),
    file("src/tax.ts", { oldPath: "src/vat.ts", carried: true }),
    file("src/huge.ts", { status: "unread", reason: "Its finder failed", readBy: [] }),
    file("yarn.lock", {
      status: "excluded",
      reason: "A lockfile",
      pattern: "**/yarn.lock",
      readBy: [],
    }),
  ],
  rules: [{ id: "RE-001", source: "AGENTS.md", because: "It covers src", verdict: "violated" }],
  checks: [
    { id: "APP-01", title: "Routes", status: "not-run", detail: "Needs --allow-commands" },
    { id: "DEP-05", title: "Advisories", status: "not-run", detail: "Needs --advisories" },
  ],
  leads: [
    {
      ...place("src/tax.ts", 1),
      id: "L1",
      check: "INJ-02",
      summary: "Text addresses a reviewer",
      verdict: "dismissed",
      reason: "It documents the attack",
      also: [],
    },
    {
      ...place("src/cart.ts", 40),
      id: "L2",
      check: "DEL-01",
      summary: "A lock was removed",
      verdict: "dismissed",
      reason: "It moved to the caller",
      also: [],
    },
  ],
  passes: [
    { name: "line-scan", status: "answered", candidates: 6 },
    { name: "security", status: "failed", candidates: 0 },
    { name: "spec", status: "not-sent", reason: "There is no spec", candidates: 0 },
  ],
  dropped: [
    {
      file: "src/tax.ts",
      line: 1,
      summary: "The rate can be missing",
      source: "line-scan",
      by: "verifier",
      reason: "Region is a closed union",
    },
    {
      file: "src/tax.ts",
      line: 9,
      summary: "A cache is never cleared",
      source: "state",
      by: "quote",
      reason: "No such line",
    },
  ],
  problems: [{ task: "security", message: "The model gave no answer" }],
  notes: ["Untracked files were left out"],
  usage: { ...USAGE, reusedTasks: 2, byRole: { finder: USAGE } },
  map: MAP,
  peers: [
    {
      file: "src/tax.ts",
      peer: "src/fee.ts",
      member: "refund",
      status: "absent-on-purpose",
      citation: "Tax is never refunded",
    },
  ],
  predicates: [{ type: "Region", site: "isTaxed", accepts: ["eu"] }],
  gaps: [{ file: "src/tax.ts", note: "No candidate in 12 changed lines" }],
  advisor: { model: "other:model", opinion: "Fix the loop first.\n\nThe rest can wait." },
  rereview: {
    mode: "fast",
    earlierRun: "run-0",
    reason: "One file changed",
    fixed: [
      {
        ...place("src/fee.ts", 2),
        fingerprint: "gone",
        summary: "The fee was negative",
        reason: "Its code is gone",
      },
    ],
  },
  followUps: [
    {
      date: "2026-03-05T09:00:00Z",
      question: "Is rounding right?",
      reply: "Yes, but it is duplicated",
      findings: ["F4"],
    },
  ],
  learning: "off-by-one keeps coming back: run inquest learn",
  debt: { score: 14, band: "healthy", byDimension: { correctness: 12, design: 2 } },
  loop: { ending: "waiting", reason: "Only parked items remain", rounds: 2 },
});

export const HOSTILE = [
  "/merge",
  "::error::forged",
  "cc @all ##[error]forged <script>alert(1)</script> </script><img src=x onerror=alert(1)>",
  '![image](x.png) [link](x.html) | " onfocus="alert(1) \u001b[2J\u009b2J\u202e\u{e0041}\r',
  "```",
  "  ::warning::forged",
].join("\n");

/** Fields whose values come from a closed set, or from code alone. */
const TRUSTED = new Set(
  "status kind level failOn severity category verdict side outcome decision by role change mode band ending".split(
    " ",
  ),
);

/** The same data with hostile text after each string that a repository or a model could set. */
export function poisoned<T>(data: T): T {
  const poison = (key: string, value: unknown) =>
    typeof value === "string" && !TRUSTED.has(key) ? `${value}\n${HOSTILE}` : value;
  return JSON.parse(JSON.stringify(data), poison);
}
