#!/usr/bin/env node
// The `inquest` executable.
import module from "node:module";
import { packageVersion } from "../support/package.js";

const args = process.argv.slice(2);

// Scripts call `--version` often, so it is answered without loading the program.
if (args.length === 1 && args[0] === "--version") {
  console.log(packageVersion());
} else {
  // Node 22 and later can cache the compiled code, which speeds up the next start.
  (module as { enableCompileCache?(): unknown }).enableCompileCache?.();
  const { main } = await import("./main.js");
  await main(args);
}
