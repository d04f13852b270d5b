import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { type Asked, parseBrief } from "../support/answers.js";
import { BIN } from "../support/inquest.js";
import { clearedEnvironment, scratchFolder } from "../support/repository.js";

/** A real client, with the built command as its server. It never opens a file itself. */
export async function connect(cwd = scratchFolder("nowhere"), bin = BIN, variables = {}) {
  const client = new Client({ name: "test", version: "0" });
  const env = { ...clearedEnvironment(), ...variables };
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [bin, "mcp", "--no-sandbox"],
      cwd,
      env,
    }),
  );

  /** Every result so far. */
  const heard: string[] = [];

  async function call(name: string, input: Record<string, unknown> = {}) {
    const { content, isError, structuredContent } = await client.callTool({
      name,
      arguments: input,
    });
    const texts: string[] = content.map((block) => block.text);
    heard.push(...texts);
    return { texts, isError: isError ?? false, data: structuredContent };
  }

  async function readPages(name: string, input: Record<string, unknown>, page = 1) {
    const [text, sequel = ""] = (await call(name, { ...input, page })).texts;
    if (!sequel.includes("Read on")) return text;
    return text + (await readPages(name, input, page + 1));
  }

  async function review(directory: string, answerFor: (asked: Asked) => unknown, options = {}) {
    let { data } = await call("review_start", { directory, singleContext: false, ...options });
    const { run } = data;
    while (!data.done) {
      const answering = data.tasks.map(async ({ id: task }) => {
        const asked = parseBrief(await readPages("task_brief", { directory, task }));
        const receipt = await call("task_submit", { directory, task, answer: answerFor(asked) });
        if (receipt.isError) throw new Error(receipt.texts.join("\n"));
      });
      await Promise.all(answering);
      ({ data } = await call("review_next", { directory, run }));
    }
    return JSON.parse(await readPages("review_report", { directory, run, format: "json" }));
  }

  return { client, heard, call, readPages, review };
}
