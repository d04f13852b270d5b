import { z } from "zod";
import type { Invocation } from "../core/options.js";

/** One call of a tool. The server keeps nothing from one call to the next. */
export interface Call {
  invocation: Invocation;
  /** The user's say, given when the server was started. It is never a model's to give. */
  allowCommands?: boolean;
}

/** Data goes out as JSON, and text as it is. */
export type Result = { data: object; isError?: boolean } | { texts: string[] };

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  name: string;
  description: string;
  /** Lets a client skip asking the user. */
  isReadOnly: boolean;
  /** The server adds `directory`. */
  input: Shape;
  run(input: z.output<z.ZodObject<Shape>>, call: Call): Promise<Result>;
}

/** Infers the type of a tool's input from its schema. */
export function tool<Shape extends z.ZodRawShape>(definition: Tool<Shape>): Tool {
  return definition;
}

export const runId = z.string().describe("The run's id, from review_start");
export const taskId = z.string().describe("The task's id");
