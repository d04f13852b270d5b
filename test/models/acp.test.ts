import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import type { ReviewOptions } from "../../src/index.js";
import { parseBrief, usualAnswer } from "../support/answers.js";
import type { TestRepository } from "../support/repository.js";
import {
  afterThisFile,
  cartRepository,
  type Recorded,
  reviewAfresh,
  rightAnswer,
  startRecorder,
} from "./fixture.js";

const AGENT = fileURLToPath(new URL("scripted-agent.js", import.meta.url));

const atEnd = afterThisFile();
let repository: TestRepository;

beforeAll(() => {
  repository = cartRepository();
});

/** An agent that is told nothing hangs. */
async function reviewWith(
  script: (seen: Recorded["body"]) => object | undefined,
  options: ReviewOptions = {},
) {
  const { url, requests } = await startRecorder(({ body }, response) => {
    const step = script(body);
    if (step) response.end(JSON.stringify(step));
  }, atEnd);
  const model = `acp:"${process.execPath}" "${AGENT}"`;
  const report = await reviewAfresh(repository, { model, env: { STAND_IN_URL: url }, ...options });
  return { report, seen: requests.map(({ body }) => body) };
}

const permission = (kind: string | undefined, path: string, choices = ["allow", "reject"]) => [
  "session/request_permission",
  {
    toolCall: { toolCallId: "t", kind, locations: [{ path }] },
    options: choices
      .flatMap((choice) => [`${choice}_always`, `${choice}_once`])
      .map((name) => ({ optionId: name, name, kind: name })),
  },
];
const chose = (optionId: string) => ({ outcome: { outcome: "selected", optionId } });

describe.concurrent("acp", () => {
  test("may read the checkout, and is refused everything else", async () => {
    const own = join(repository.cwd, "cart.js");
    const exchanges = (file: string) => [
      [["fs/read_text_file", { path: file, line: 2, limit: 1 }], { content: "  let sum = 0;\n" }],
      [permission("read", file), chose("allow_once")],
      [["fs/read_text_file", { path: own }], "refused"],
      [permission("read", own), chose("reject_once")],
      [["fs/write_text_file", { path: file, content: "" }], "refused"],
      [["terminal/create", { command: "rm", args: [file] }], "refused"],
      ...["edit", "delete", "move", "execute", "fetch", "switch_mode", undefined].map((kind) => [
        permission(kind, file),
        chose("reject_once"),
      ]),
      [permission("execute", file, ["allow"]), { outcome: { outcome: "cancelled" } }],
    ];
    const contents = new Set<string>();
    const { report, seen } = await reviewWith(
      ({ folder, brief }) => {
        const file = join(folder, "cart.js");
        contents.add(readFileSync(file, "utf8"));
        return {
          requests: exchanges(file).map(([request]) => request),
          text: JSON.stringify(rightAnswer(parseBrief(brief))),
          usage: { totalTokens: 1050, inputTokens: 100, cachedReadTokens: 900, outputTokens: 50 },
        };
      },
      { effort: "max" },
    );

    expect(report).toMatchObject({ status: "complete", findings: [{ verdict: "confirmed" }] });
    expect(report.usage).toMatchObject({ inputTokens: 2000, cachedTokens: 1800 });
    const { replies, effort, folder, startedIn } = seen.find((each) => each.replies)!;
    expect(replies).toEqual(exchanges("").map(([, reply]) => reply));
    expect([...contents]).toEqual([repository.read("cart.js")]);
    expect(effort).toBe("high");
    expect(startedIn).not.toBe(folder);
    for (const path of [folder, startedIn]) expect(existsSync(path)).toBe(false);
  });

  test("is reminded once if it ends its turn with no answer", async () => {
    const { report, seen } = await reviewWith(({ brief, prompt }) => ({
      // The agent quotes some JSON before it calls a tool.
      requests: prompt?.[0].text === brief ? [] : undefined,
      text: prompt?.[0].text === brief ? "May I?" : JSON.stringify(usualAnswer(parseBrief(brief))),
    }));
    expect([report.status, seen.filter(({ prompt }) => prompt).length]).toEqual(["complete", 2]);
  });

  test.each<[object | undefined, string, ReviewOptions?]>([
    [{ text: "Fine." }, "no structured answer"],
    [{ stopReason: "refusal" }, "refusal"],
    [{ error: { code: -32603, message: "Internal", data: { why: "Broken" } } }, "Broken"],
    [{ exit: 4 }, "code 4"],
    [undefined, "--timeout", { timeout: 1 }],
  ])("fails its task after %j", async (step, cause, options) => {
    const { report } = await reviewWith(() => step, options);
    expect(report).toMatchObject({ status: "incomplete", exitCode: 3 });
    expect(JSON.stringify(report.problems)).toContain(cause);
  });

  test.each<[ReviewOptions, RegExp]>([
    [{}, /not signed in/],
    [{ model: "acp:no-such-program" }, /not found/],
    [{ model: "acp:echo Usage" }, /exited with code 0/],
  ])("that can answer no task is a usage error (%#)", async (options, message) => {
    const error = { code: -32000, message: "Authentication required" };
    await expect(reviewWith(() => ({ error }), options)).rejects.toThrow(message);
  });
});
