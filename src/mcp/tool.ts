// The shape of an MCP tool, and the inputs that several tools share.
import { z } from "zod";
import type { Invocation } from "../core/options.js";

/** One call of a tool. A tool keeps nothing from one call to the next. */
export interface Call {
  invocation: Invocation;
  /** The user sets these two when the server starts. A model must never be able to set them. */
  allowCommands?: boolean;
  sandbox?: boolean;
}

/** `data` is sent as JSON, and `texts` are sent unchanged. */
export type ToolResult = { data: object; isError?: boolean } | { texts: string[] };

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  name: string;
  description: string;
  /** Lets a client call the tool without asking the user. */
  isReadOnly: boolean;
  /** The tool's own inputs. The server adds `directory` to every tool. */
  input: Shape;
  run(input: z.output<z.ZodObject<Shape>>, call: Call): Promise<ToolResult>;
  /** The result of a call whose work goes on. Without it, such a call gives a tool error. */
  whileRunning?(input: z.output<z.ZodObject<Shape>>): ToolResult;
}

/** Infers the type of a tool's input from its schema. */
export function tool<Shape extends z.ZodRawShape>(definition: Tool<Shape>): Tool {
  return definition;
}

export const runId = z.string().describe("The run's id, from review_start");
export const taskId = z.string().describe("The task's id");
