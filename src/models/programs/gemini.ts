// Starts the Gemini CLI as an ACP agent that has only its reading tools.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "smol-toml";
import type { Backend, BackendOptions } from "../backend.js";
import { acpBackend } from "./acp.js";
import { findProgram } from "./program.js";

const PROGRAM = "gemini";
const DENY_ALL = { toolName: "*", decision: "deny", priority: 998 };
const ALLOW_READING = {
  toolName: ["read_file", "grep_search", "glob", "list_directory"],
  decision: "allow",
  priority: 999,
};

export async function openGemini(options: BackendOptions): Promise<Backend> {
  const command = await findProgram(PROGRAM, options);
  return acpBackend(PROGRAM, options, async (job, folder) => {
    // Gemini does not ask before it uses a tool that the user has allowed, or searches the web. An
    // administrator's policy outranks both.
    const policy = join(folder, "policy.toml");
    const rule = job.trees ? [DENY_ALL, ALLOW_READING] : [DENY_ALL];
    await writeFile(policy, stringify({ rule }));
    const args = [
      ["--acp"],
      ["--admin-policy", policy],
      ["--approval-mode", "default"],
      ["--extensions", "none"],
      ["--allowed-mcp-server-names", "none"],
      options.id === "" ? [] : ["--model", options.id],
    ].flat();
    // In a folder that it trusts, Gemini would load an `.env` from any folder above it.
    return { command, args, variables: { GEMINI_CLI_TRUST_WORKSPACE: "false" } };
  });
}
