// The table of model providers, and the parsing of a model's name.
import type { Endpoint } from "../core/config.js";
import { UsageError } from "../support/errors.js";
import { apiBackend } from "./api/conversation.js";
import {
  anthropic,
  azure,
  bedrock,
  compatible,
  google,
  ollama,
  openai,
  openrouter,
} from "./api/vendors.js";
import type { Provider } from "./backend.js";
import { openAcp } from "./programs/acp.js";
import { openClaudeCode } from "./programs/claude-code.js";
import { openCodex } from "./programs/codex.js";
import { openExec } from "./programs/exec.js";
import { execVersion } from "./programs/exec-version.js";
import { openGemini } from "./programs/gemini.js";
import { openOpenCode } from "./programs/opencode.js";
import type { Environment } from "../support/program-path.js";

const HOSTED = { needs: "id", concurrency: 32, timeoutMinutes: 20, streams: true } as const;
const SELF_HOSTED = { ...HOSTED, concurrency: 8, timeoutMinutes: 60 };
const PROGRAM = { concurrency: 4, timeoutMinutes: 30, streams: false };

const CLAUDE_CODE_ROUTING = [
  "ANTHROPIC_BASE_URL",
  "ANTHROPIC_MODEL",
  "CLAUDE_CODE_USE_BEDROCK",
  "CLAUDE_CODE_USE_VERTEX",
];
const CODEX_ROUTING = ["OPENAI_BASE_URL"];
const GEMINI_ROUTING = ["GOOGLE_GEMINI_BASE_URL", "GEMINI_MODEL", "GOOGLE_GENAI_USE_VERTEXAI"];
const OPENCODE_ROUTING = ["OPENCODE_CONFIG", "OPENCODE_CONFIG_CONTENT", "OPENCODE_CONFIG_DIR"];
/** The user's command is likely to call a vendor's client, which reads these variables. */
const EXEC_ROUTING = [...CLAUDE_CODE_ROUTING, ...CODEX_ROUTING, "OLLAMA_HOST"];

const PROVIDERS = new Map<string, Provider>([
  [
    "anthropic",
    {
      ...HOSTED,
      pricedAs: "anthropic",
      addressVariable: "ANTHROPIC_BASE_URL",
      open: apiBackend(anthropic),
    },
  ],
  [
    "openai",
    { ...HOSTED, pricedAs: "openai", addressVariable: "OPENAI_BASE_URL", open: apiBackend(openai) },
  ],
  ["google", { ...HOSTED, pricedAs: "google", open: apiBackend(google) }],
  [
    "azure",
    {
      ...HOSTED,
      pricedAs: "azure",
      addressVariable: "AZURE_OPENAI_ENDPOINT",
      routingVariables: ["AZURE_RESOURCE_NAME"],
      open: apiBackend(azure),
    },
  ],
  [
    "bedrock",
    {
      ...HOSTED,
      pricedAs: "aws",
      routingVariables: ["AWS_REGION", "AWS_DEFAULT_REGION"],
      open: apiBackend(bedrock),
    },
  ],
  ["openrouter", { ...HOSTED, pricedAs: "openrouter", open: apiBackend(openrouter) }],
  ["ollama", { ...SELF_HOSTED, concurrency: 1, open: apiBackend(ollama) }],
  ["compatible", { ...SELF_HOSTED, open: apiBackend(compatible) }],
  [
    "claude-code",
    { ...PROGRAM, capsCost: true, routingVariables: CLAUDE_CODE_ROUTING, open: openClaudeCode },
  ],
  ["codex", { ...PROGRAM, routingVariables: CODEX_ROUTING, open: openCodex }],
  ["gemini", { ...PROGRAM, routingVariables: GEMINI_ROUTING, open: openGemini }],
  ["opencode", { ...PROGRAM, routingVariables: OPENCODE_ROUTING, open: openOpenCode }],
  [
    "acp",
    {
      ...PROGRAM,
      needs: "command",
      routingVariables: [...EXEC_ROUTING, ...GEMINI_ROUTING, ...OPENCODE_ROUTING],
      versionOf: execVersion,
      open: openAcp,
    },
  ],
  [
    "exec",
    {
      ...PROGRAM,
      needs: "command",
      routingVariables: EXEC_ROUTING,
      readsOnlyBrief: true,
      versionOf: execVersion,
      open: openExec,
    },
  ],
]);

/** The address that the user has given for a provider's API, if any. */
export function serverAddressOf(
  { addressVariable }: Provider,
  { baseUrl }: Endpoint,
  env: Environment,
): string | undefined {
  return baseUrl ?? ((addressVariable && env[addressVariable]) || undefined);
}

/** Splits a name at its first colon: ids such as `qwen3:8b` have colons of their own. */
export function parseModelName(name: string): { provider: Provider; id: string } {
  const [prefix = "", ...rest] = name.split(":");
  const id = rest.join(":").trim();
  const provider = PROVIDERS.get(prefix);
  if (!provider) {
    throw new UsageError(
      `The model "${name}" names no known provider.`,
      `Write it as <provider>:<id>, with one of: ${[...PROVIDERS.keys()].join(", ")}.`,
    );
  }
  if (provider.needs && id === "") {
    throw new UsageError(
      `The model "${name}" has no ${provider.needs}.`,
      `Write it as ${prefix}:<${provider.needs}>.`,
    );
  }
  return { provider, id };
}
