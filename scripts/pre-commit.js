#!/usr/bin/env node
// The entry of the pre-commit hooks: builds the clone that pre-commit made, and runs the command.
// pre-commit's own `language: node` installs a git URL globally, which npm often fails to do.
await import("./set-up.js");
await import("../dist/cli/bin.js");
