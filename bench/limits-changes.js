// Changes that are over a limit, just under one, or of a shape that slows a careless loop.

export const MB = 1024 * 1024;

export const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
export const lines = (count, make) => `${times(count, make).join("\n")}\n`;

const files = (count, path, text) => Object.fromEntries(times(count, (n) => [path(n), text(n)]));
const filled = (piece, bytes) => piece.repeat(Math.floor(bytes / piece.length));
const nested = (open, close, depth) => `${open.repeat(depth)}1${close.repeat(depth)}\n`;

/** Functions of about 100 bytes each. */
function source(bytes, seed = 0) {
  const one = (n) =>
    `export function price${seed}_${n}(items, rate) {\n  const sum = items.length * rate;\n  return sum + ${n};\n}\n`;
  return lines(Math.floor(bytes / 105), one);
}

const sources = (count, bytes) =>
  files(
    count,
    (n) => `src/area${n % 100}/part${n}.js`,
    (n) => source(bytes, n),
  );

const ALIAS_BOMB = `a0: &a0 [x, x]\n${lines(40, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)}`;
const PLAN = ["--dry-run", "--level", "low"];
const SHARDED = /in \d[\d,]+ shards/;
const CHECKED = /No model read/i;
const EDIT = () => ({ "a.js": "export const a = 1;\n" });

const LIMIT_CASES = [
  {
    name: "a source file over 5 MB",
    change: () => ({ "big.js": source(6 * MB) }),
    says: /limit of 5 MB/,
  },
  {
    name: "an untracked sparse file of 8 GB",
    change: () => ({ ...EDIT(), "dump.sql": 8192 * MB }),
    says: /limit of 5 MB/,
  },
  {
    name: "20,001 files",
    change: () => sources(20_001, 110),
    codes: [2],
    says: /limit is 20,000 files/,
  },
  {
    name: "over 200 MB of diff",
    change: () => sources(52, 4 * MB),
    codes: [2],
    says: /limit of 200 MB/,
  },
  {
    name: "a patch over 200 MB",
    change: () => ({ "big.patch": 1024 * MB }),
    args: ["--patch", "big.patch"],
    codes: [2],
    says: /limit of 200 MB/,
  },
  ...[".inquest/config.yml", ".inquest/checklists/big.md", "AGENTS.md"].map((path) => ({
    name: `${path} over 1 MB`,
    base: () => ({ [path]: filled("# A comment\n", 2 * MB) }),
    change: EDIT,
    codes: [2],
    says: /limit of 1 MB/,
  })),
];

const SIZE_CASES = [
  {
    name: "a source file just under 5 MB",
    change: () => ({ "big.js": source(4.5 * MB) }),
    args: PLAN,
    says: SHARDED,
  },
  { name: "20,000 files", change: () => sources(20_000, 110), args: PLAN, says: SHARDED },
  { name: "50 MB of diff", change: () => sources(500, 0.1 * MB), args: PLAN, says: SHARDED },
  {
    name: "100,000 tiny hunks",
    base: () => ({ "table.js": lines(400_000, (n) => `a${n.toString(36)}();`) }),
    change: () => ({
      "table.js": lines(400_000, (n) => `${n % 4 ? "a" : "b"}${n.toString(36)}();`),
    }),
    args: PLAN,
    says: /Estimate/,
  },
];

const LINE_PIECES = ["a", " ", "a ", '"', "(", "a.", "/*", "\\", "password=", "http://a:", "`${"];

const LINE_CASES = LINE_PIECES.map((piece) => ({
  name: `one 4 MB line of ${JSON.stringify(piece)}`,
  // Short lines beside it keep the file from being passed over as minified.
  change: () => ({ "long.py": `${"x = 1\n".repeat(50_000)}y${filled(piece, 4 * MB)}y\n` }),
  args: PLAN,
  says: /Estimate/,
}));

const DATA = {
  "deeply nested JSON": () => nested("[", "]", 400_000).slice(0, -2),
  "deeply nested YAML": () => nested("{a: ", "}", 150_000),
  "a YAML alias bomb": () => ALIAS_BOMB,
  "50,000 keys": () => lines(50_000, (n) => `key${n}: 1`),
  "50,000 aliases": () => `a: &a 1\nb:\n${lines(50_000, () => "  - *a")}`,
};
const PARSED = [
  "data.json",
  "data.yml",
  "data.toml",
  "package.json",
  "package-lock.json",
  "pnpm-lock.yaml",
  "yarn.lock",
  "Cargo.toml",
  "tsconfig.json",
  "locales/en.json",
  "locales/de.yml",
  ".github/workflows/ci.yml",
  "code.js",
];

const DATA_CASES = Object.entries(DATA).flatMap(([name, text]) => [
  {
    name: `${name} in the change`,
    base: () => Object.fromEntries(PARSED.map((path) => [path, "{}\n"])),
    change: () => Object.fromEntries(PARSED.map((path) => [path, text()])),
    codes: [0, 1],
    says: CHECKED,
  },
  {
    name: `${name} as the config`,
    base: () => ({ ".inquest/config.yml": text() }),
    change: EDIT,
    codes: [2],
    says: /config\.yml:\d+: /,
  },
]);

export const CHANGE_CASES = [...LIMIT_CASES, ...SIZE_CASES, ...LINE_CASES, ...DATA_CASES];
