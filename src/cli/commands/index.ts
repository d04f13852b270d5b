import type { Command } from "commander";
import { askCommand } from "./ask.js";
import { doctorCommand } from "./doctor.js";
import { filesCommand } from "./files.js";
import { fixCommand } from "./fix.js";
import { hostCommand } from "./host.js";
import { initCommand } from "./init.js";
import { learnCommand } from "./learn.js";
import { mcpCommand } from "./mcp.js";
import { publishCommand } from "./publish.js";
import { reviewCommand } from "./review.js";
import { rulesCommand } from "./rules.js";
import { showCommand } from "./show.js";
import { triageCommand } from "./triage.js";
import { undoCommand } from "./undo.js";
import { validateCommand } from "./validate.js";

/** In the order of `--help`. Every start loads them all, so each imports its engine when it runs. */
export const COMMANDS: (() => Command)[] = [
  reviewCommand,
  showCommand,
  triageCommand,
  askCommand,
  learnCommand,
  fixCommand,
  undoCommand,
  hostCommand,
  filesCommand,
  rulesCommand,
  validateCommand,
  publishCommand,
  initCommand,
  doctorCommand,
  mcpCommand,
];
