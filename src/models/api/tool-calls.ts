// Repairs what local servers and gateways do to a tool call's name and arguments.
import type { LanguageModelV3CallOptions } from "@ai-sdk/provider";
import { isObject } from "../../support/objects.js";
import { findJson } from "../find-json.js";

/**
 * A server that parses its model's output badly leaves parts of the chat template around the name,
 * as in `functions.read` or `submit<|channel|>commentary`.
 */
export function repairCall(
  name: string,
  input: string,
  tools: LanguageModelV3CallOptions["tools"] = [],
): { toolName: string; input: unknown } {
  const bare = name
    .toLowerCase()
    .replace(/<\|.*/s, "")
    .replace(/^.*[.:=/](?=[a-z])/, "")
    .trim();
  const tool = tools
    .filter((each) => each.type === "function")
    .filter((each) => bare.startsWith(each.name))
    .sort((a, b) => b.name.length - a.name.length)[0];
  const unquoted = input.trimStart().startsWith('"') ? parsed(input) : input;
  const value = findJson(String(unquoted)) ?? {};
  return { toolName: tool?.name ?? name, input: decodeStrings(value, tool?.inputSchema) };
}

/**
 * Parses each string that stands where the JSON Schema wants another type. Servers whose models
 * write arguments as tags send lists, objects and numbers in this way.
 */
export function decodeStrings(value: unknown, schema: unknown): unknown {
  // A model may give a list that this task's schema leaves out, and it is still validated.
  if (schema === undefined && typeof value === "string" && value.startsWith("[")) {
    return parsed(value);
  }
  if (!isObject(schema) || typeof schema.type !== "string" || schema.type === "string") {
    return value;
  }
  const decoded = typeof value === "string" ? parsed(value) : value;
  if (Array.isArray(decoded)) return decoded.map((item) => decodeStrings(item, schema.items));
  const { properties } = schema;
  if (!isObject(decoded) || !isObject(properties)) return decoded;
  return Object.fromEntries(
    Object.entries(decoded).map(([key, item]) => [key, decodeStrings(item, properties[key])]),
  );
}

/** Text that is not JSON stays as it is, so that validation can name it. */
function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
