// Recognises the files that configure coding agents, such as instructions, hooks and MCP servers.
/** Folders, at any depth, that hold an agent's instructions, hooks, skills or servers. */
const AGENT_FOLDERS = [
  ".agent",
  ".agents",
  ".amazonq",
  ".claude",
  ".claude-plugin",
  ".clinerules",
  ".codex",
  ".continue",
  ".cursor",
  ".gemini",
  ".github/agents",
  ".github/chatmodes",
  ".github/hooks",
  ".github/instructions",
  ".github/prompts",
  ".github/skills",
  ".junie",
  ".kiro",
  ".opencode",
  ".roo",
  ".windsurf",
];

const AGENT_FILES = [
  ".aider.conf.yml",
  ".claude.json",
  ".cursorrules",
  ".github/copilot-instructions.md",
  ".mcp.json",
  ".vscode/mcp.json",
  ".windsurfrules",
  "agent.md",
  "agents.md",
  "agents.override.md",
  "claude.local.md",
  "claude.md",
  "gemini.md",
  "opencode.json",
  "opencode.jsonc",
];

/**
 * Whether a coding agent that starts in a checkout would load or run this file. Letter case is
 * ignored, as many file systems ignore it, and a folder's own name counts, as it may be a symlink.
 */
export function isAgentSettingPath(path: string): boolean {
  const enclosed = `/${path.toLowerCase()}/`;
  return (
    AGENT_FOLDERS.some((folder) => enclosed.includes(`/${folder}/`)) ||
    AGENT_FILES.some((file) => enclosed.endsWith(`/${file}/`))
  );
}
