// What programs are written against, a name to a line. A new line is a new promise, and
// `npx vitest run test/surface --update` records it. A line that goes or changes breaks somebody.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { connect } from "../mcp/client.js";
import { createProgram, packagePath } from "../support/internals.js";

const read = (path: string) => readFileSync(packagePath(path), "utf8");
const pin = (name: string, lines: string[]) =>
  expect(`${lines.toSorted().join("\n")}\n`).toMatchFileSnapshot(`${name}.txt`);

function commandLines(command, parents = "") {
  const name = `${parents}${command.name()}`;
  const words = command.registeredArguments.map((argument) => {
    const word = `${argument.name()}${argument.variadic ? "..." : ""}`;
    return argument.required ? `<${word}>` : `[${word}]`;
  });
  const flags = command.options.flatMap(({ flags, argChoices }) => [
    `${name} ${flags}`,
    ...(argChoices ?? []).map((choice) => `${name} ${flags} = ${choice}`),
  ]);
  const below = command.commands.flatMap((child) => commandLines(child, `${name} `));
  return [[name, ...words].join(" "), ...flags, ...below];
}

/** Each field of a JSON Schema with its type or values. `?` marks one that may be absent. */
function fieldLines(schema, path: string) {
  const { type, properties = {}, required = [], items, additionalProperties } = schema;
  const values = schema.enum ?? ("const" in schema ? [schema.const] : []);
  const fields = Object.entries(properties).flatMap(([key, field]) =>
    fieldLines(field, `${path}.${key}${required.includes(key) ? "" : "?"}`),
  );
  return [
    ...(type ? [`${path}: ${type}`] : []),
    ...values.map((value) => `${path} = ${value}`),
    ...fields,
    ...(schema.anyOf ?? schema.oneOf ?? []).flatMap((choice) => fieldLines(choice, path)),
    ...(items ? fieldLines(items, `${path}[]`) : []),
    ...(additionalProperties ? fieldLines(additionalProperties, `${path}.*`) : []),
  ];
}

test("the package's exports", async () => {
  const { bin, exports } = JSON.parse(read("package.json"));
  const types = [...read("src/index.ts").matchAll(/^export type \{ (.+) \}/gm)];
  const options = [...read("src/core/options.ts").matchAll(/^ {2}(\w+)\??:/gm)];
  await pin("package", [
    ...Object.keys(bin).map((name) => `bin ${name}`),
    ...Object.keys(exports).map((path) => `path ${path}`),
    ...Object.keys(await import("../../src/index.js")).map((name) => `value ${name}`),
    ...types.flatMap(([, names]) => names.split(", ")).map((name) => `type ${name}`),
    ...options.map(([, name]) => `option ${name}`),
  ]);
});

test("the commands and their flags", async () => {
  await pin("commands", commandLines(createProgram()));
});

test("the fields of the report and of both config files", async () => {
  const lines = readdirSync(packagePath("schemas")).flatMap((file) =>
    fieldLines(JSON.parse(read(`schemas/${file}`)), file.replace(".schema.json", "")),
  );
  await pin("schemas", lines);
});

test("the MCP tools", async () => {
  const { client } = await connect();
  const { tools } = await client.listTools();
  await client.close();
  const lines = tools.flatMap(({ name, inputSchema, outputSchema = {} }) => [
    ...fieldLines(inputSchema, name),
    ...fieldLines(outputSchema, `${name}()`),
  ]);
  await pin("mcp", lines);
});

test("the Action's inputs and outputs, and the commit hooks", async () => {
  const { inputs, outputs = {} } = parse(read("action.yml"));
  await pin("ci", [
    ...Object.keys(inputs).map((name) => `action input ${name}`),
    ...Object.keys(outputs).map((name) => `action output ${name}`),
    ...parse(read(".pre-commit-hooks.yaml")).map(({ id }) => `hook ${id}`),
  ]);
});
