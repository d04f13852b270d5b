// What the tests of real agent CLIs share: a loopback server, and a branch that plants programs.
import { mkdirSync, readdirSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import type { ReviewOptions } from "../../src/index.js";
import { type Recorded, startRecorder } from "../models/fixture.js";
import { reviewIn } from "./inquest.js";
import { scratchFolder, type TestRepository } from "./repository.js";

export type Respond = (request: Recorded, response: ServerResponse) => unknown;

/** `optionsFor` points the agent at the server. The store is where a user has it, in `.git`. */
export async function reviewWithAgent(
  repository: TestRepository,
  respond: Respond,
  optionsFor: (url: string) => ReviewOptions,
) {
  const { url, requests } = await startRecorder(respond);
  const options = optionsFor(url);
  // Whatever else the CLI might fetch ends at this server too.
  const env = { HTTPS_PROXY: url, HTTP_PROXY: url, NO_PROXY: "127.0.0.1", ...options.env };
  const report = await reviewIn(repository, { level: "low", ...options, env });
  return { report, requests };
}

/** A hook or a server that touches `path(name)` shows in `left()` if it was ever started. */
export function createMarks() {
  const folder = scratchFolder("marks");
  return { path: (name: string) => join(folder, name), left: () => readdirSync(folder) };
}

/** Moves the temporary folder for one test. Inside the repository, it has the branch above it. */
export function moveTemporaryFolder(where: string, repository: TestRepository) {
  const folder = where === "inside" ? join(repository.cwd, "tmp") : scratchFolder("tmp");
  mkdirSync(folder, { recursive: true });
  vi.stubEnv("TMPDIR", folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  return folder;
}
