// Stands in for a program that answers a brief. It tells the test what it was given, and prints
// what the test sends back.
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { request } from "node:http";
import { json, text } from "node:stream/consumers";

const given = {
  args: process.argv.slice(2),
  variables: Object.keys(process.env),
  cwd: process.cwd(),
  files: readdirSync("."),
  brief: await text(process.stdin),
};
// Loading `fetch` would take longer than all the rest.
const sent = request(process.env.STAND_IN_URL, { method: "POST", agent: false });
const [reply] = await once(sent.end(JSON.stringify(given)), "response");
const { stdout = "", stderr = "", code = 0 } = await json(reply);
process.stdout.write(stdout);
process.stderr.write(stderr);
process.exitCode = code;
