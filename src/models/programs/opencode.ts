// Starts OpenCode as an ACP agent that has only its reading tools.
import { randomUUID } from "node:crypto";
import { parse } from "jsonc-parser";
import type { Job } from "../../core/task.js";
import type { Backend, BackendOptions } from "../backend.js";
import { acpBackend } from "./acp.js";
import { findProgram } from "./program.js";

const PROGRAM = "opencode";
const ALLOW_READING = { read: "allow", grep: "allow", glob: "allow", list: "allow" };

export async function openOpenCode(options: BackendOptions): Promise<Backend> {
  const command = await findProgram(PROGRAM, options);
  return acpBackend(PROGRAM, options, async (job) => ({
    command,
    args: ["acp"],
    variables: {
      OPENCODE_CONFIG_CONTENT: JSON.stringify(configFor(job, options)),
      // OpenCode would load the plug-ins and servers of any project above its folder.
      OPENCODE_DISABLE_PROJECT_CONFIG: "1",
      // It also listens on a local port, which is open to every user unless it has a password.
      OPENCODE_SERVER_PASSWORD: randomUUID(),
    },
  }));
}

function configFor(job: Job, { id, env }: BackendOptions): object {
  // By default OpenCode writes and runs without asking. An agent's own permissions outrank the
  // user's general ones.
  const permission = { "*": "deny", ...(job.trees && ALLOW_READING) };
  return {
    ...(parse(env.OPENCODE_CONFIG_CONTENT ?? "") as object | undefined),
    ...(id !== "" && { model: id }),
    default_agent: "inquest",
    // A title for the session would cost a second request with the whole brief.
    agent: { inquest: { mode: "primary", permission }, title: { disable: true } },
    // Reading a file starts its language server, which may run the branch's build scripts.
    lsp: false,
    snapshot: false,
    share: "disabled",
    autoupdate: false,
  };
}
