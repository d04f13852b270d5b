import { expect, test } from "vitest";
import { inquest, reviewIn } from "../support/inquest.js";
import { fixStored, publishStored } from "../support/internals.js";
import { startModelServer } from "../support/model-server.js";
import { config, QUICK, rulings } from "../fix/support.js";
import { MAINTAINER, STRANGER } from "./forge-server.js";
import {
  BASE,
  cart,
  FIXED_LOOP,
  FORGES,
  LOOP,
  OFF_BY_ONE,
  RETURN,
  ROUNDING,
  setScene,
} from "./scene.js";

const scope = { kind: "pr", pr: "7" } as const;

async function publishTwoFindings() {
  const scene = await setScene(FORGES[0].start, { ...BASE, ...config(QUICK) });
  scene.model.say(OFF_BY_ONE, ROUNDING);
  await scene.publish();
  const author = scene.freshMachine(scene.forge.env(MAINTAINER));
  const handles = scene.pull.threads().map(({ body }) => /inquest fix (\w+)/.exec(body)![1]);
  return { ...scene, author, handles };
}

test("a bare --pr shows the published review, unless it is stale, forged, or this is CI", async () => {
  const { origin, pull, model, author, freshMachine, forge } = await publishTwoFindings();
  const calls = model.requests.length;
  const env = { INQUEST_MODEL: "anthropic:needs-a-key" };
  const shown = await reviewIn(author, { scope, env });
  expect(shown).toMatchObject({ exitCode: 1, status: "complete", usage: { requests: 0 } });
  expect([shown.findings.length, model.requests.length]).toEqual([2, calls]);
  expect((await reviewIn(author, { scope, failOn: "never" })).exitCode).toBe(0);
  await expect(publishStored(author, {})).rejects.toThrow("is a copy of");

  const other = freshMachine(forge.env(MAINTAINER));
  const ownReview = async (options = {}) => {
    const events = [];
    const onProgress = (event) => events.push(event);
    expect((await reviewIn(other, { scope, onProgress, ...options })).status).toBe("checks-only");
    return JSON.stringify(events);
  };
  await ownReview({ full: true });
  await ownReview({ env: { CI: "true" } });
  const [summary] = pull.summaries();
  const bot = summary.author;
  summary.author = STRANGER;
  expect(await ownReview()).toContain("did not confirm that stranger");
  summary.author = bot;
  const { base } = pull;
  pull.base = pull.head;
  const events = [];
  await reviewIn(other, { scope, onProgress: (event) => events.push(event) });
  expect(JSON.stringify(events)).toContain("its base is now");
  pull.base = base;
  origin.commit({ "cart.js": `${cart()}// More.\n` });
  expect(await ownReview()).toContain("its head is now");
});

test("published findings are fixed one after the other by their ids, with no review", async () => {
  const { origin, author, handles } = await publishTwoFindings();
  const fixer = await startModelServer((asked) => {
    if (asked.role === "arbiter") return rulings(asked);
    const [find, replace] =
      asked.candidates[0].line === 3 ? [LOOP, FIXED_LOOP] : [RETURN, "  return sum;"];
    const proof = { file: "test/proof.sh", content: `grep -qF '${replace}' cart.js\n` };
    return { outcome: "edit", reason: "Done", edits: [{ file: "cart.js", find, replace }], proof };
  });
  const { cwd, env } = author;
  const fix = (options) => fixStored({ cwd, env, sandbox: false, ...fixer.options }, options);

  await expect(fix({ ids: [handles[0]] })).rejects.toThrow("No open pull request");
  await expect(fix({ ids: [handles[0]], pr: "7" })).rejects.toThrow("not the reviewed one");
  author.git("fetch", "-q", "origin", "feature:mine");
  author.git("checkout", "-q", "mine");
  await expect(fix({ ids: ["0badc0de"], pr: "7" })).rejects.toThrow("no open finding 0badc0de");
  await fix({ ids: [handles[0].toUpperCase()] });
  expect((await fix({ ids: [handles[1]] })).report!.exitCode).toBe(0);
  expect(author.read("cart.js")).toBe(cart(FIXED_LOOP, "  return sum;"));
  expect(fixer.requests.map(({ role }) => role)).not.toContain("finder");
  origin.commit({ "cart.js": author.read("cart.js") });
  await expect(fix({ pr: "7" })).rejects.toThrow("its head is now");
  expect((await inquest(author, ["undo"])).code).toBe(0);
});
