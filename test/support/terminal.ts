import { spawn } from "node:child_process";
import { stripVTControlCharacters } from "node:util";
import { expect, onTestFinished } from "vitest";
import { BIN } from "./inquest.js";

export const KEYS = { enter: "\r", down: "\u001b[B", interrupt: "\u0003" };

/** Starts the built command in a pseudo-terminal of 80 columns, with the `script` of Linux. */
export function inTerminal({ cwd, env }, args: string) {
  const command = `stty cols 80 rows 50; exec "${process.execPath}" "${BIN}" ${args}`;
  const child = spawn("script", ["-qefc", command, "/dev/null"], {
    cwd,
    env: { ...env, TERM: "xterm", NO_COLOR: "1" },
  });
  onTestFinished(() => void child.kill());
  let output = "";
  let seen = 0;
  child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
  const screen = () => stripVTControlCharacters(output).replaceAll("\r", "");
  return {
    screen,
    ended: new Promise((resolve) => child.on("close", resolve)),
    /** Waits for words that come after the last answer, and then types. */
    async answer(words: string, keys: string) {
      await expect.poll(() => screen().slice(seen), { timeout: 30_000 }).toContain(words);
      seen = screen().length;
      child.stdin.write(keys);
    },
  };
}
