#!/usr/bin/env node
import { packageVersion } from "../system/package.js";

const args = process.argv.slice(2);

// Scripts call this often, and it needs none of the program.
if (args.length === 1 && args[0] === "--version") {
  console.log(packageVersion());
} else {
  const { main } = await import("./main.js");
  await main(args);
}
