// A TypeScript repository of 10,000 files, whose last commit changes 25 of them and forgets users.

import { execFileSync } from "node:child_process";

const FILES = 10_000;
const FILES_PER_FOLDER = 50;
const FUNCTIONS_PER_FILE = 8;
const CHANGED_FILES = 25;
/** Each file imports from the files this far after it, so each also has that many importers. */
const IMPORT_DISTANCES = [1, 7, 53, 997];

const pathOf = (file) => `src/area${Math.floor(file / FILES_PER_FOLDER)}/ledger${file}`;

/** What the change does to a file, by the file's place among the changed ones. */
const EDITS = [
  (text) => text.replace("(entries: Entry[])", "(entries: Entry[], currency: string)"),
  (text) => text.replace(/function total(\d+)x0/, "function sum$1x0"),
  (text) => text.replace(/"settled\d+"/, '$& | "refunded"'),
  (text) => text.replaceAll("entry.amount > 0", "entry.amount >= 0"),
  (text) => text.replace("let total = 0;", "let total = Math.max(0, entries.length - 1);"),
];

function functionText(file, number, callee) {
  return `/** Adds up the entries that count towards this part of the ledger. */
export function total${file}x${number}(entries: Entry[]): number {
  let total = 0;
  for (const entry of entries) {
    if (entry.amount > 0 && entry.account.startsWith("${file}-${number}")) {
      total += entry.amount * (entry.rate ?? 1);
    }
  }
  return total + ${callee}(entries.slice(1));
}
`;
}

function fileText(file) {
  const sources = IMPORT_DISTANCES.map((distance) => (file + distance) % FILES);
  const [next] = sources;
  const imports = sources.map(
    (from) => `import { total${from}x0 } from "../../${pathOf(from)}.js";`,
  );
  const functions = Array.from({ length: FUNCTIONS_PER_FILE }, (_, number) =>
    functionText(file, number, `total${sources[number % sources.length]}x0`),
  );
  return `${imports.join("\n")}
import type { State${next} } from "../../${pathOf(next)}.js";

export type State${file} = "open${file}" | "settled${file}";

interface Entry {
  account: string;
  amount: number;
  rate?: number;
}

export const labels${file}: Record<State${next}, string> = { open${next}: "Open", settled${next}: "Settled" };

${functions.join("\n")}`;
}

function commitText(message, files) {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  return [
    "commit refs/heads/main\ncommitter Bench <bench@example.com> 1700000000 +0000\n",
    data(message),
    ...files.map(([file, text]) => `M 100644 inline ${pathOf(file)}.ts\n${data(text)}`),
  ].join("");
}

/** Writes the repository into an empty folder. It has no checkout, as only its trees are read. */
export function generateRepository(cwd) {
  const base = Array.from({ length: FILES }, (_, file) => [file, fileText(file)]);
  const changed = Array.from({ length: CHANGED_FILES }, (_, at) => {
    const file = at * (FILES / CHANGED_FILES);
    return [file, EDITS[at % EDITS.length](fileText(file))];
  });
  const input = commitText("Open the ledgers", base) + commitText("Add currencies", changed);
  execFileSync("git", ["init", "--quiet", "--initial-branch=main"], { cwd });
  // Without deltas, as the newest version of each file is stored in a real repository.
  execFileSync("git", ["fast-import", "--quiet", "--depth=0"], { cwd, input });
}
