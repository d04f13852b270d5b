import { resolve } from "node:path";
import { type CallToolResult, McpServer, type ServerContext } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import type { Invocation } from "../core/options.js";
import type { ProgressEvent } from "../core/progress.js";
import { readPrompts } from "../engine/snapshot/prompts.js";
import { renderText } from "../render/text/report.js";
import { failed, succeeded } from "./results.js";
import type { Tool } from "./tool.js";
import { TOOLS } from "./tools/index.js";

export interface ServerOptions extends Omit<Invocation, "onProgress"> {
  version: string;
  allowCommands?: boolean;
}

const directory = z
  .string()
  .optional()
  .describe("The repository's path, the same for a whole review; the server's folder by default");

/** Serves on stdin and stdout until the client leaves, or the signal aborts. */
export async function serve(options: ServerOptions): Promise<void> {
  const connection = serveStdio(() => createServer(options));
  await new Promise((leave) => {
    process.stdin.once("end", leave).once("close", leave);
    options.signal?.addEventListener("abort", leave);
  });
  await connection.close();
}

function createServer(options: ServerOptions): McpServer {
  const instructions = readPrompts()["host/mcp"];
  const server = new McpServer({ name: "inquest", version: options.version }, { instructions });
  for (const tool of TOOLS) {
    const definition = {
      description: tool.description,
      // Strict, so that a misspelt option cannot pass for a review with the defaults.
      inputSchema: z.strictObject({ ...tool.input, directory }),
      annotations: { readOnlyHint: tool.isReadOnly },
    };
    server.registerTool(tool.name, definition, (input, context) =>
      call(tool, input, context, options),
    );
  }
  return server;
}

async function call(
  tool: Tool,
  { directory = ".", ...input }: { directory?: string },
  { mcpReq: request }: ServerContext,
  { cwd, env, allowCommands }: ServerOptions,
): Promise<CallToolResult> {
  const notices: string[] = [];
  const showStep = stepNotifier(request);
  const onProgress = (event: ProgressEvent): void => {
    if (event.type === "warning") notices.push(`Warning: ${event.message}`);
    if (event.type === "reviewed") notices.push(renderText(event.report, { interim: true }));
    if (event.type === "step") showStep(event.message);
  };
  const invocation = { cwd: resolve(cwd, directory), env, signal: request.signal, onProgress };
  try {
    return succeeded(await tool.run(input, { invocation, allowCommands }), notices);
  } catch (error) {
    return failed(error, notices);
  }
}

/** A call that runs the project's tests is slow, and progress keeps a client waiting for it. */
function stepNotifier(request: ServerContext["mcpReq"]): (message: string) => void {
  const progressToken = request._meta?.progressToken;
  let progress = 0;
  return (message) => {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++progress, message };
    // If the client has gone, the call's signal aborts the work.
    request.notify({ method: "notifications/progress", params }).catch(() => {});
  };
}
