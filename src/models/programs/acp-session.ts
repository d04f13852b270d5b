// Asks one question of an agent over the Agent Client Protocol, and lets it do nothing but read.
import { readFile, realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import { z } from "zod";
import { type Effort, EFFORTS } from "../../core/effort.js";
import { messageOf } from "../../support/errors.js";
import { isObject } from "../../support/objects.js";
import type { Pipes } from "../../support/process.js";
import { contains } from "../../support/program-path.js";
import type { Spent } from "../budget.js";
import { findJson } from "../find-json.js";

export interface AcpQuestion {
  /** The only folder that the agent may read. */
  folder: string;
  brief: string;
  /** It is sent once, if the agent ends its turn without an answer. */
  reminder: string;
  /** The JSON Schema of the answer. */
  schema: Record<string, unknown>;
  effort?: Effort;
  onSession(this: void): void;
}

export interface AcpOutcome {
  answer?: unknown;
  stopReason?: acp.StopReason;
  /** The error that the agent replied with. An agent that exits sends none. */
  error?: string;
  spent?: Spent;
}

const READING_KINDS: acp.ToolKind[] = ["read", "search"];
const AUTHENTICATION_REQUIRED = -32000;

const tokens = z.number().nonnegative().catch(0);

/** Usage is not yet a stable part of the protocol, so the SDK has no type for it. */
const usageSchema = z.object({
  usage: z.object({
    totalTokens: z.number().positive(),
    inputTokens: tokens,
    outputTokens: tokens,
    thoughtTokens: tokens,
    cachedReadTokens: tokens,
  }),
});

/** Never rejects, since the caller also has the program's exit to explain a failure with. */
export async function askAgent({ stdin, stdout }: Pipes, asked: AcpQuestion): Promise<AcpOutcome> {
  const outcome: AcpOutcome = {};
  try {
    // The agent may report paths with their links resolved, and macOS's temporary folder has one.
    const question = { ...asked, folder: await realpath(asked.folder) };
    const stream = acp.ndJsonStream(
      Writable.toWeb(stdin),
      Readable.toWeb(stdout) as ReadableStream<Uint8Array>,
    );
    await readOnlyClient(question.folder).connectWith(stream, (agent) =>
      converse(agent, question, outcome),
    );
  } catch (error) {
    if (error instanceof acp.RequestError) outcome.error = describeError(error);
  }
  return outcome;
}

/** It has no handler for writing a file or opening a terminal, so the SDK refuses those requests. */
function readOnlyClient(folder: string): acp.ClientApp {
  return acp
    .client({ name: "inquest" })
    .onRequest("session/request_permission", ({ params }) => decide(params, folder))
    .onRequest("fs/read_text_file", ({ params }) => readLines(params, folder));
}

/** An agent may save a choice of "always" in the user's settings, so that is never picked. */
function decide(
  { toolCall: { kind, locations }, options }: acp.RequestPermissionRequest,
  folder: string,
): acp.RequestPermissionResponse {
  const isAllowed =
    READING_KINDS.includes(kind ?? "other") &&
    locations?.[0] !== undefined &&
    locations.every(({ path }) => contains(folder, resolve(folder, path)));
  const option = options.find((each) => each.kind === (isAllowed ? "allow_once" : "reject_once"));
  return {
    outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" },
  };
}

async function readLines(
  { path, line, limit }: acp.ReadTextFileRequest,
  folder: string,
): Promise<acp.ReadTextFileResponse> {
  const file = await realpath(resolve(folder, path)).catch(() => undefined);
  if (!file || !contains(folder, file)) throw acp.RequestError.resourceNotFound(path);
  const lines = (await readFile(file, "utf8")).split(/(?<=\n)/).slice(Math.max(1, line ?? 1) - 1);
  return { content: lines.slice(0, limit ?? undefined).join("") };
}

/** Fills in `outcome` as it goes, so that what was spent is known even after an error. */
async function converse(
  agent: acp.ClientContext,
  { folder, brief, reminder, schema, effort, onSession }: AcpQuestion,
  outcome: AcpOutcome,
): Promise<void> {
  await agent.request("initialize", {
    protocolVersion: acp.PROTOCOL_VERSION,
    clientCapabilities: { fs: { readTextFile: true, writeTextFile: false }, terminal: false },
  });
  const session = await agent.buildSession(folder).start();
  onSession();
  if (effort) await setEffort(agent, session, effort);
  for (const prompt of [brief, reminder]) {
    const [response, messages] = await Promise.all([session.prompt(prompt), readTurn(session)]);
    outcome.stopReason = response.stopReason;
    outcome.spent = withUsage(outcome.spent, response);
    outcome.answer = answerIn(messages, schema);
    if (outcome.answer !== undefined || outcome.stopReason !== "end_turn") return;
  }
}

/** JSON before a tool call may be a quotation, so it counts only if it has the answer's fields. */
function answerIn(messages: string[], schema: AcpQuestion["schema"]): unknown {
  const required = z.array(z.string()).catch([]).parse(schema.required);
  const values = messages.map(findJson);
  return (
    values.at(-1) ??
    values.findLast((value) => isObject(value) && required.every((key) => key in value))
  );
}

/** Picks the agent's highest level that is not above `effort`, or else its lowest. */
async function setEffort(
  agent: acp.ClientContext,
  { sessionId, newSessionResponse }: acp.ActiveSession,
  effort: Effort,
): Promise<void> {
  const setting = newSessionResponse.configOptions?.find(
    ({ category }) => category === "thought_level",
  );
  if (setting?.type !== "select") return;
  const choices = setting.options.flatMap((each) => ("group" in each ? each.options : [each]));
  const offered = EFFORTS.filter((level) => choices.some(({ value }) => value === level));
  const value =
    offered.findLast((level) => EFFORTS.indexOf(level) <= EFFORTS.indexOf(effort)) ?? offered[0];
  if (!value) return;
  await agent.request("session/set_config_option", { sessionId, configId: setting.id, value });
}

/** The agent's text, split at its tool calls, so that JSON it quoted earlier is not the answer. */
async function readTurn(session: acp.ActiveSession): Promise<string[]> {
  const messages: string[] = [];
  let text = "";
  for (;;) {
    const next = await session.nextUpdate();
    if (next.kind === "stop") return [...messages, text];
    const { update } = next;
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") {
      text += update.content.text;
    } else if (update.sessionUpdate === "tool_call") {
      messages.push(text);
      text = "";
    }
  }
}

function withUsage(spent: Spent | undefined, response: acp.PromptResponse): Spent | undefined {
  const usage = usageSchema.safeParse(response).data?.usage;
  if (!usage) return spent;
  const output = usage.outputTokens + usage.thoughtTokens;
  // Some agents leave cached tokens out of the input, but all of them count those in the total.
  const input = Math.max(usage.inputTokens, usage.totalTokens - output);
  return {
    input: (spent?.input ?? 0) + input,
    cacheRead: (spent?.cacheRead ?? 0) + usage.cachedReadTokens,
    output: (spent?.output ?? 0) + output,
  };
}

function describeError(error: acp.RequestError): string {
  const label = error.code === AUTHENTICATION_REQUIRED ? "Not logged in: " : "";
  return `${label}${messageOf(error)} ${JSON.stringify(error.data) ?? ""}`.trim();
}
