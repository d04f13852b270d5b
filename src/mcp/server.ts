// Serves host mode over MCP on stdin and stdout.
import { resolve } from "node:path";
import {
  type CallToolResult,
  McpServer,
  type ServerContext,
  type TextContent,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import type { Invocation, ProgressEvent } from "../core/options.js";
import { renderText } from "../formats/text/report.js";
import { readPrompts } from "../run/snapshot/snapshot.js";
import { messageOf, UsageError } from "../support/errors.js";
import { LongCalls } from "./long-calls.js";
import type { Tool, ToolResult } from "./tool.js";
import { TOOLS } from "./tools.js";

interface ServerOptions extends Omit<Invocation, "onProgress"> {
  version: string;
  allowCommands?: boolean;
  sandbox?: boolean;
}

const directory = z
  .string()
  .optional()
  .describe("The repository's path, the same for a whole review; the server's folder by default");

/** Remedies name CLI commands, which an MCP client may be unable to run, so they are translated. */
const TOOL_FOR_COMMAND = new Map([
  ["`inquest review`", "review_start"],
  ["`inquest host start`", "review_start"],
  ["`inquest host next`", "review_next"],
  ["`inquest show`", "review_report"],
  ["-C <dir>", "`directory`"],
  ["-C", "`directory`"],
  ["--run", "`run`"],
]);
const COMMAND = new RegExp(`(?<!\\S)(?:${[...TOOL_FOR_COMMAND.keys()].join("|")})(?!\\w)`, "g");

/** Serves on stdin and stdout until the client leaves, or the signal aborts. */
export async function serve(options: ServerOptions): Promise<void> {
  const calls = new LongCalls<CallToolResult>(options.env.INQUEST_MCP_WAIT_SECONDS);
  const connection = serveStdio(() => createServer(options, calls));
  await new Promise((leave) => {
    process.stdin.once("end", leave).once("close", leave);
    options.signal?.addEventListener("abort", leave);
  });
  await connection.close();
  await calls.stopAll();
}

function createServer(options: ServerOptions, calls: LongCalls<CallToolResult>): McpServer {
  const instructions = readPrompts()["host/mcp"];
  const server = new McpServer({ name: "inquest", version: options.version }, { instructions });
  for (const tool of TOOLS) {
    const definition = {
      description: tool.description,
      // The schema is strict, so that a misspelt option cannot silently use the default.
      inputSchema: z.strictObject({ ...tool.input, directory }),
      annotations: { readOnlyHint: tool.isReadOnly },
    };
    server.registerTool(tool.name, definition, async (input, { mcpReq: request }) => {
      const key = JSON.stringify([tool.name, input]);
      const notifier = stepNotifier(request);
      const result = await calls.run(key, request.signal, (signal) =>
        call(tool, input, { ...options, signal }, notifier.show),
      );
      notifier.end();
      return result ?? stillRunning(tool, input);
    });
  }
  return server;
}

async function call(
  tool: Tool,
  { directory = ".", ...input }: { directory?: string },
  { cwd, env, signal, allowCommands, sandbox }: ServerOptions,
  showStep: (message: string) => void,
): Promise<CallToolResult> {
  const notices: string[] = [];
  const onProgress = (event: ProgressEvent): void => {
    if (event.type === "warning") notices.push(`Warning: ${event.message}`);
    if (event.type === "reviewed") notices.push(renderText(event.report, { interim: true }));
    if (event.type === "step") showStep(event.message);
  };
  const invocation = { cwd: resolve(cwd, directory), env, signal, onProgress };
  try {
    return succeeded(await tool.run(input, { invocation, allowCommands, sandbox }), notices);
  } catch (error) {
    return toolError(error, notices);
  }
}

function stillRunning(tool: Tool, input: Record<string, unknown>): CallToolResult {
  const notice = `This is still running. Call ${tool.name} again with the same input to wait for its result.`;
  const result = tool.whileRunning?.(input);
  return result ? succeeded(result, [notice]) : { content: blocks([notice]), isError: true };
}

/** Sends progress notifications, until `end` says that the request has been answered. */
function stepNotifier(request: ServerContext["mcpReq"]): {
  show(this: void, message: string): void;
  end(): void;
} {
  let progressToken = request._meta?.progressToken;
  let progress = 0;
  const show = (message: string): void => {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++progress, message };
    // If the client has gone, the call's signal aborts the work.
    request.notify({ method: "notifications/progress", params }).catch(() => {});
  };
  return { show, end: () => (progressToken = undefined) };
}

/** Builds a tool's result. `notices` are what the CLI prints on stderr, which clients ignore. */
function succeeded(result: ToolResult, notices: string[]): CallToolResult {
  if ("texts" in result) return { content: blocks([...result.texts, ...notices]) };
  return {
    content: blocks([JSON.stringify(result.data), ...notices]),
    // Some clients show the model only this, and others only `content`.
    structuredContent: { ...(notices.length > 0 && { notices }), ...result.data },
    isError: result.isError,
  };
}

/** Reports an error as a tool result, because the model sees those but not protocol errors. */
function toolError(error: unknown, notices: string[]): CallToolResult {
  const text =
    error instanceof UsageError
      ? `${error.message}\n${inTermsOfTools(error.remedy)}`
      : `The call did not finish: ${messageOf(error)}`;
  return { content: blocks([text, ...notices]), isError: true };
}

function inTermsOfTools(remedy: string): string {
  return remedy.replace(COMMAND, (command) => TOOL_FOR_COMMAND.get(command) ?? command);
}

function blocks(texts: string[]): TextContent[] {
  return texts.map((text) => ({ type: "text", text }));
}
