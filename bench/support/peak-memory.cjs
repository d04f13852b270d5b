// Loaded before the command, to leave its peak memory as the last line of stderr.
const { writeSync } = require("node:fs");

process.on("exit", () => writeSync(2, `\n${process.resourceUsage().maxRSS / 1024}`));
