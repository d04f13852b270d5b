// How to run open-code-review 1.12 against the model server, and what it expects to be told.

import { posix } from "node:path";
import { runProgram } from "./program.js";

const LISTED_FILE = /^\[(?<index>\d+)\] [A-Z]+ +(?<path>.+) \(\+\d+\/-\d+\)$/gm;
const MAX_FILES_IN_A_GROUP = 10;
/** Deeper folders join their parent, as a model would join them. Fewer groups cost it less. */
const GROUP_DEPTH = 2;

/** It needs git 2.41 or later on PATH. */
export async function reviewWithPeer(command, { cwd, base }, env, server) {
  const settings = {
    // Or it would install its newest version globally.
    OCR_NO_UPDATE: "1",
    OCR_LLM_URL: server.url,
    OCR_LLM_TOKEN: "none",
    OCR_LLM_MODEL: "scripted",
    OCR_LLM_PROTOCOL: "openai",
    OCR_USE_ANTHROPIC: "false",
  };
  const args = ["review", "--from", base, "--to", "HEAD", "--format", "json"];
  const { stdout, stderr, cost } = await runProgram(command, args, {
    cwd,
    env: { ...env, ...settings },
  });
  // It goes on after a grouping that it cannot read, at a far higher cost than a real one has.
  if (JSON.parse(stdout).status !== "complete" || stderr.includes("grouping failed")) {
    throw new Error(`The peer did not take the scripted answers:\n${stderr}`);
  }
  return { cost };
}

/** It asks for groups of files, then for a plan of each large group, then for the reviews. */
export function peerScript(prompt, { tools }) {
  if (tools) return { tool: "task_done", input: { state: "DONE" } };
  if (!prompt.includes("file grouping assistant")) return { text: "No risk stands out." };
  return { text: JSON.stringify(groupsByDirectory(prompt)) };
}

function groupsByDirectory(prompt) {
  const groups = [];
  for (const { groups: listed } of prompt.matchAll(LISTED_FILE)) {
    const label = posix.dirname(listed.path).split("/").slice(0, GROUP_DEPTH).join("/");
    const open = groups.findLast((group) => group.label === label);
    if (open && open.files.length < MAX_FILES_IN_A_GROUP) open.files.push(Number(listed.index));
    else groups.push({ label, files: [Number(listed.index)] });
  }
  return groups;
}
