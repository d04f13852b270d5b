import type { CallToolResult, TextContent } from "@modelcontextprotocol/server";
import { messageOf, UsageError } from "../core/errors.js";
import type { Result } from "./tool.js";

/** The engine's remedies name commands, which a client of this server may be unable to run. */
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

/** `notices` are what the command would print on stderr, where no client looks. */
export function succeeded(result: Result, notices: string[]): CallToolResult {
  if ("texts" in result) return { content: blocks([...result.texts, ...notices]) };
  return {
    content: blocks([JSON.stringify(result.data), ...notices]),
    // Some clients show the model only this, and others only `content`.
    structuredContent: { ...(notices.length > 0 && { notices }), ...result.data },
    isError: result.isError,
  };
}

/** A tool error reaches the model, which can act on it. A protocol error would not. */
export function failed(error: unknown, notices: string[]): CallToolResult {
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
