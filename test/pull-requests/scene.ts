// A project on a stand-in forge, with a pull request, and machines that clone and review it.
import { claim, finderAnswer, verifierAnswer } from "../support/answers.js";
import { reviewIn } from "../support/inquest.js";
import { startModelServer } from "../support/model-server.js";
import {
  createRepository,
  type Files,
  repositoryAt,
  scratchFolder,
} from "../support/repository.js";
import { pullRequestOf } from "./forge-server.js";
import { startGitHub } from "./github-server.js";
import { startGitLab } from "./gitlab-server.js";

export const FORGES = [
  { name: "GitHub", start: startGitHub },
  { name: "GitLab", start: startGitLab },
];

export const LOOP = "  for (let i = 0; i <= items.length; i++) {";
export const FIXED_LOOP = "  for (let i = 0; i < items.length; i++) {";
export const RETURN = "  return Math.round(sum);";

/** Lines 3 and 6 are the ones that change. */
export function cart(loop = LOOP, end = RETURN) {
  const body = ["  let sum = 0;", loop, "    sum += items[i].price;", "  }", end];
  return `export function total(items) {\n${body.join("\n")}\n}\n`;
}

export const BASE = { "cart.js": cart("  for (const i in items) {", "  return sum;") };
export const OFF_BY_ONE = { file: "cart.js", line: 3, quote: LOOP };
export const ROUNDING = {
  file: "cart.js",
  line: 6,
  quote: RETURN,
  summary: "Cents are rounded away",
  slug: "lost-precision",
  severity: "medium",
};

/** A model that makes and confirms the claims that it was last told to `say`, and no others. */
export async function startReviewer() {
  const claims: Record<string, unknown>[] = [];
  const judge = (text: string) =>
    claims.map(claim).some(({ summary }) => text.includes(summary.split("\n")[0]))
      ? "confirmed"
      : "refuted";
  const server = await startModelServer((asked) => {
    if (asked.name === "repeats") {
      return verifierAnswer(asked, (text) => (text.includes("Reworded") ? { sameAs: "K1" } : {}));
    }
    if (asked.role === "verifier") return verifierAnswer(asked, judge);
    if (asked.role !== "finder") return undefined;
    const own = claims.filter(({ file }) => asked.files.includes(file as string));
    return finderAnswer(asked, own.map(claim));
  });
  const say = (...next: typeof claims) => void claims.splice(0, Infinity, ...next);
  return { ...server, say };
}

export async function setScene(
  start: (typeof FORGES)[number]["start"],
  base: Files = BASE,
  change: Files = { "cart.js": cart() },
) {
  const origin = createRepository(base);
  origin.git("checkout", "-q", "-b", "feature");
  origin.commit(change);
  const pull = pullRequestOf(origin);
  const forge = await start(pull);
  const model = await startReviewer();

  /** Has only `main`, and no stored run. Git reaches the forge's address on the disk. */
  const freshMachine = (env: Record<string, string> = forge.env()) => {
    const clone = repositoryAt(scratchFolder("clone"), { ...origin.env, ...env });
    const remote = `${forge.address}/team/shop.git`;
    const rewrite = `url.file://${origin.cwd}.insteadOf=${remote}`;
    clone.git(
      "clone",
      "-q",
      "--template=",
      "--single-branch",
      "-b",
      "main",
      "-c",
      rewrite,
      remote,
      ".",
    );
    return clone;
  };
  const machine = freshMachine();
  const scope = { kind: "pr", pr: "7" } as const;
  const publish = (options = {}, where = machine) =>
    reviewIn(where, {
      ...model.options,
      scope,
      level: "low",
      cache: false,
      publish: true,
      ...options,
    });
  return { origin, pull, forge, model, machine, freshMachine, publish };
}
