import type { Command } from "commander";
import { hostCommand } from "./host.js";
import { reviewCommand } from "./review.js";
import { showCommand } from "./show.js";
import { validateCommand } from "./validate.js";

/** In the order of `--help`. */
export const COMMANDS: (() => Command)[] = [
  reviewCommand,
  showCommand,
  hostCommand,
  validateCommand,
];
