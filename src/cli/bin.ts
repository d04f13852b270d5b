#!/usr/bin/env node
import module from "node:module";
import { packageVersion } from "../support/files.js";

const args = process.argv.slice(2);

// Scripts call this often, and it needs none of the program.
if (args.length === 1 && args[0] === "--version") {
  console.log(packageVersion());
} else {
  // From Node 22 on, the compiled program is kept for the next start.
  (module as { enableCompileCache?(): unknown }).enableCompileCache?.();
  const { main } = await import("./main.js");
  await main(args);
}
