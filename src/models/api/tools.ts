import type { LanguageModelV3FunctionTool } from "@ai-sdk/provider";
import { z } from "zod";
import type { Job } from "../../core/backend.js";
import { messageOf } from "../../core/errors.js";
import { splitLines } from "../../core/text.js";
import { BROWSING_TOOLS, fit } from "../browsing.js";
import { withoutNulls } from "../strict-schema.js";
import type { Connection } from "./connection.js";

export const SUBMIT = "submit";

function definition(
  name: string,
  description: string,
  schema: Record<string, unknown>,
): LanguageModelV3FunctionTool {
  const { $schema: _dialect, ...inputSchema } = schema;
  return { type: "function", name, description, inputSchema };
}

const BROWSING = [...BROWSING_TOOLS].map(([name, { description, parameters }]) =>
  definition(name, description, z.toJSONSchema(parameters, { target: "draft-7" })),
);

export function toolsFor(job: Job, connection: Connection): LanguageModelV3FunctionTool[] {
  const submit = definition(SUBMIT, "Give your final answer.", job.schema);
  const tools = job.trees ? [...BROWSING, submit] : [submit];
  return connection.isStrictByDefault ? tools.map((tool) => ({ ...tool, strict: false })) : tools;
}

/** What to tell the model, in at most about `room` characters. Its mistakes are results too. */
export async function runTool(
  name: string,
  input: unknown,
  job: Job,
  room: number,
): Promise<string> {
  const wanted = BROWSING_TOOLS.get(name);
  if (!wanted || !job.trees) return `There is no tool named ${name}.`;
  try {
    return fit(await wanted.run(withoutNulls(input), job.trees), room);
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    return fit(splitLines(`The call failed: ${cause}`), room);
  }
}
