// Lists the models and agents that this machine seems set up for. It runs and contacts nothing.
import type { Invocation } from "../../core/options.js";
import { findOnPath, withTrustedPath } from "../../support/program-path.js";

export interface ModelSource {
  /** The part of a model's name before the colon. */
  provider: string;
  label: string;
  program?: string;
  variables?: string[];
  /** Set if the name needs an id. We offer none, since any that we ship will be retired. */
  whereToFindId?: string;
}

const SOURCES: ModelSource[] = [
  { provider: "claude-code", label: "Claude Code", program: "claude" },
  { provider: "codex", label: "Codex", program: "codex" },
  { provider: "gemini", label: "Gemini CLI", program: "gemini" },
  { provider: "opencode", label: "OpenCode", program: "opencode" },
  {
    provider: "anthropic",
    label: "Anthropic's API",
    variables: ["ANTHROPIC_API_KEY"],
    whereToFindId: "the models overview at docs.anthropic.com",
  },
  {
    provider: "openai",
    label: "OpenAI's API",
    variables: ["OPENAI_API_KEY"],
    whereToFindId: "platform.openai.com/docs/models",
  },
  {
    provider: "google",
    label: "Google's API",
    variables: ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"],
    whereToFindId: "ai.google.dev/gemini-api/docs/models",
  },
  {
    provider: "azure",
    label: "Azure OpenAI",
    variables: ["AZURE_API_KEY", "AZURE_OPENAI_API_KEY"],
    whereToFindId: "your deployment's name in the Azure portal",
  },
  {
    provider: "bedrock",
    label: "Amazon Bedrock",
    variables: ["AWS_BEARER_TOKEN_BEDROCK", "AWS_ACCESS_KEY_ID"],
    whereToFindId: "`aws bedrock list-inference-profiles`",
  },
  {
    provider: "openrouter",
    label: "OpenRouter",
    variables: ["OPENROUTER_API_KEY"],
    whereToFindId: "openrouter.ai/models",
  },
  { provider: "ollama", label: "Ollama", program: "ollama", whereToFindId: "`ollama list`" },
];

/** `sign` names the variable or the program that was seen, and never a variable's value. */
export function visibleModels({ env, cwd }: Invocation): (ModelSource & { sign: string })[] {
  const trusted = withTrustedPath(env, cwd);
  return SOURCES.flatMap((source) => {
    const { program, variables = [] } = source;
    const variable = variables.find((name) => env[name]);
    if (variable) return { ...source, sign: `${variable} is set` };
    return program && findOnPath(program, trusted)
      ? { ...source, sign: `${program} is on PATH` }
      : [];
  });
}
