// Stands in for a program that answers a brief. It tells the test what it was given, and prints
// what the test sends back.
import { readdirSync } from "node:fs";
import { text } from "node:stream/consumers";

const given = {
  args: process.argv.slice(2),
  cwd: process.cwd(),
  files: readdirSync("."),
  brief: await text(process.stdin),
};
const reply = await fetch(process.env.STAND_IN_URL, {
  method: "POST",
  body: JSON.stringify(given),
});
const { stdout = "", stderr = "", code = 0 } = await reply.json();
process.stdout.write(stdout);
process.stderr.write(stderr);
process.exitCode = code;
