import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "../support/free-port.js";
import { clearedEnvironment } from "../support/repository.js";

const HOW_TO = `The live tests need two paths, which CONTRIBUTING.md says how to get:
  INQUEST_LIVE_SERVER  llama.cpp's llama-server
  INQUEST_LIVE_MODEL   SmolLM2-135M-Instruct as a GGUF file`;

export const WINDOW = 8192;

/** Starts the real server on loopback, with one thread and one slot. */
export async function startLlamaServer() {
  const { INQUEST_LIVE_SERVER: program = "", INQUEST_LIVE_MODEL: model = "" } = process.env;
  if (!existsSync(program) || !existsSync(model)) throw new Error(HOW_TO);
  const port = await freePort();
  const settings = {
    model,
    host: "127.0.0.1",
    port,
    "ctx-size": WINDOW,
    // Left alone, a tiny model rambles for thousands of tokens, so it gets one sentence.
    "reverse-prompt": ".",
    // It may never end that sentence, so it is also kept from repeating itself, and then cut off.
    "repeat-penalty": 1.3,
    "n-predict": 150,
    // Half-precision numbers are slow on a build for any processor.
    "cache-type-k": "f32",
    "cache-type-v": "f32",
    threads: 1,
    parallel: 1,
    seed: 1,
  };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const child = spawn(program, [...args, "--jinja", "--metrics"], {
    env: { ...clearedEnvironment(), OMP_NUM_THREADS: "1", MKL_NUM_THREADS: "1" },
    stdio: ["ignore", "ignore", "pipe"],
  });
  let log = "";
  child.stderr.on("data", (text) => (log += text));

  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null) throw new Error(`llama-server did not start:\n${log}`);
    await sleep(200);
  }
  return {
    options: { model: "compatible:live", baseUrl: `${url}/v1`, concurrency: 1 },
    stop: () => child.kill("SIGKILL"),
    /** The server's own totals. Tokens that it took from its cache are not among those it read. */
    async counts() {
      const metrics = await (await fetch(`${url}/metrics`)).text();
      const total = (name: string) =>
        Number(new RegExp(`^llamacpp:${name} (\\S+)`, "m").exec(metrics)![1]);
      return { read: total("prompt_tokens_total"), written: total("tokens_predicted_total") };
    },
  };
}
