// A small agent that speaks the Agent Client Protocol. For each prompt it asks the test what to do,
// makes those requests of its client, and tells the test how they were answered.
import { once } from "node:events";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";

const waiting = new Map();
const seen = { startedIn: process.cwd() };
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));

async function tellTest(news) {
  const sent = request(process.env.STAND_IN_URL, { method: "POST", agent: false });
  const [reply] = await once(sent.end(JSON.stringify({ ...seen, ...news })), "response");
  return json(reply);
}

function askClient([method, params], index) {
  const id = `request-${index}`;
  send({ id, method, params: { sessionId: "s", ...params } });
  return new Promise((resolve) => waiting.set(id, resolve));
}

const update = (fields) =>
  send({ method: "session/update", params: { sessionId: "s", update: fields } });
const say = (text) =>
  update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });

const handlers = {
  initialize: () => ({ result: { protocolVersion: 1 } }),
  "session/new"({ cwd }) {
    seen.folder = cwd;
    const options = ["low", "high"].map((value) => ({ value, name: value }));
    const effort = { id: "e", name: "Effort", category: "thought_level", type: "select", options };
    return { result: { sessionId: "s", configOptions: [{ ...effort, currentValue: "low" }] } };
  },
  "session/set_config_option"({ value }) {
    seen.effort = value;
    return { result: { configOptions: [] } };
  },
  async "session/prompt"({ prompt }) {
    seen.brief ??= prompt[0].text;
    const { requests, text = "", exit, error, ...result } = await tellTest({ prompt });
    if (exit) process.exit(exit);
    if (error) return { error };
    if (requests) {
      say(`I will look for ${JSON.stringify({ quoted: "code ".repeat(500) })}`);
      update({ sessionUpdate: "tool_call", toolCallId: "t", title: "Look" });
      await tellTest({ replies: await Promise.all(requests.map(askClient)) });
    }
    for (const half of [text.slice(0, 20), text.slice(20)]) say(half);
    return { result: { stopReason: "end_turn", ...result } };
  },
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params, result, error } = JSON.parse(line);
  if (method) send({ id, ...(await handlers[method](params)) });
  else waiting.get(id)(error ? "refused" : result);
});
