// Masks every text file of real repositories. They hold next to no live secret, so each masked line
// outside their tests and samples is likely to be ordinary code that a reviewer has lost. A second
// table counts the generated passwords that masking misses.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { lstatSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { isTestOrSamplePath } from "../dist/checks/content/lexer.js";
import { maskSecrets } from "../dist/secrets/mask.js";

const MAX_FILE_BYTES = 1024 * 1024;
const PASSWORDS = 500;
const LOWER = "abcdefghijklmnopqrstuvwxyz";
const ALPHABETS = {
  "letters and digits": `${LOWER}${LOWER.toUpperCase()}0123456789`,
  hexadecimal: "0123456789abcdef",
  "with punctuation": `${LOWER}0123456789!@#$%^&*(-_=+)`,
};

function* textFiles(folder) {
  const listing = execFileSync("git", ["-C", folder, "ls-files", "-z"], { maxBuffer: Infinity });
  for (const path of listing.toString().split("\0").slice(0, -1)) {
    const stats = lstatSync(join(folder, path), { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > MAX_FILE_BYTES) continue;
    const text = readFileSync(join(folder, path), "utf8");
    if (!text.includes("\0")) yield { path, text };
  }
}

async function measure(folder, verbose) {
  const row = { files: 0, lines: 0, masked: 0, "outside tests": 0, MB: 0, seconds: 0 };
  for (const { path, text } of textFiles(folder)) {
    const started = performance.now();
    const masked = (await maskSecrets(text)).split("\n");
    row.seconds += (performance.now() - started) / 1000;
    row.MB += text.length / 1e6;
    row.files++;
    for (const [index, line] of text.split("\n").entries()) {
      row.lines++;
      if (line === masked[index]) continue;
      row.masked++;
      if (isTestOrSamplePath(path)) continue;
      row["outside tests"]++;
      if (verbose) console.log(`${path}:${index + 1}: ${line.trim().slice(0, 160)}`);
    }
  }
  return { ...row, MB: Number(row.MB.toFixed(1)), seconds: Number(row.seconds.toFixed(1)) };
}

/** The percentage that is left visible near either end, half of them in quotes and half bare. */
async function missed(alphabet, length) {
  let count = 0;
  for (let seed = 0; seed < PASSWORDS; seed++) {
    const bytes = createHash("shake256", { outputLength: length }).update(String(seed)).digest();
    const password = [...bytes].map((byte) => alphabet[byte % alphabet.length]).join("");
    for (const text of [`pool.setPassword("${password}");`, `password: ${password} # live`]) {
      const masked = await maskSecrets(text);
      // A bracket at either end of a bare value counts as syntax, and stays.
      const ends = [password.slice(2, 6), password.slice(-6, -2)];
      if (ends.some((part) => masked.includes(part))) count++;
    }
  }
  return (100 * count) / (2 * PASSWORDS);
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { verbose: { type: "boolean", default: false } },
});
if (positionals.length === 0) {
  console.error("Usage: node evals/masking.js <repository>… [--verbose]");
  process.exit(2);
}
const rows = {};
for (const folder of positionals) {
  rows[basename(resolve(folder))] = await measure(folder, values.verbose);
}
console.table(rows);

const misses = {};
for (const [name, alphabet] of Object.entries(ALPHABETS)) {
  misses[name] = {};
  for (const length of [12, 16, 24, 32]) misses[name][length] = await missed(alphabet, length);
}
console.table(misses);
