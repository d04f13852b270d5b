import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { inquest } from "../support/inquest.js";
import {
  applyGate,
  readSummaryMarker,
  summaryMarker,
  openStored,
  publishRun,
  publishStored,
  triage,
} from "../support/internals.js";
import { httpError, startModelServer } from "../support/model-server.js";
import { MAINTAINER, type Note, OTHER_BOT, type Pull, STRANGER } from "./forge-server.js";
import { BASE, cart, FIXED_LOOP, FORGES, LOOP, OFF_BY_ONE, ROUNDING, setScene } from "./scene.js";

const marksOf = (pull: Pull) => pull.threads().map(({ body }) => body.includes("**Fixed** as of"));

/** The gateway gives a 502 although the forge has done the work. */
function failAfterEachComment(pull: Pull) {
  pull.gateway = (_, pass) => {
    const before = pull.notes.length;
    const reply = pass();
    return pull.notes.length > before ? [502, "Bad Gateway"] : reply;
  };
}

describe.each(FORGES)("on $name", ({ name, start }) => {
  test("a review is published once despite a 502, and a fresh machine marks what a push has fixed", async () => {
    const { origin, pull, model, machine, freshMachine, publish } = await setScene(start);
    const refs = () => [machine.git("for-each-ref"), machine.git("status", "--short", "--branch")];
    const before = refs();
    model.say(OFF_BY_ONE, { ...ROUNDING, suggestion: "  return sum;" });

    failAfterEachComment(pull);
    const first = await publish();
    expect(first.gate.publishFailed).toBeFalsy();
    expect([pull.threads().length, pull.summaries().length]).toEqual([2, 1]);
    const fence = name === "GitHub" ? "suggestion" : "suggestion:-0+0";
    expect(pull.threads()[1].body).toContain(`\`\`\`${fence}\n  return sum;\n\`\`\``);
    expect(first).toMatchObject({ exitCode: 1, scope: { kind: "pr", branch: "feature" } });
    expect(model.requests[0].brief).toContain("Each item counts once.");
    expect(refs()).toEqual(before);
    expect(pull.summaries()[0].body).toContain("⛔ Inquest: 2 findings, 1 blocking");
    expect(pull.threads().map(({ position }) => position!.line ?? position!.new_line)).toEqual([
      3, 6,
    ]);

    const published = structuredClone(pull.notes);
    expect(await publishStored(machine, {})).toEqual({});
    expect(pull.notes).toEqual(published);

    origin.commit({ "cart.js": cart(FIXED_LOOP) });
    model.say(ROUNDING);
    const other = freshMachine();
    const second = await publish({}, other);
    expect(second).toMatchObject({ exitCode: 0, rereview: { earlierRun: first.run } });
    expect(pull.notes).toHaveLength(3);
    expect(pull.summaries()[0].body).toContain("Fixed (1)");
    expect(marksOf(pull)).toEqual([true, false]);
    expect(pull.notes.filter(({ resolved }) => resolved)).toEqual([]);

    pull.mayResolve = false;
    const { failure } = await publishStored(other, { resolveFixed: true });
    expect(failure).toContain("The token may not resolve threads");
    pull.mayResolve = true;
    await publishStored(other, { resolveFixed: true });
    expect(pull.threads().map(({ resolved }) => resolved)).toEqual([true, undefined]);
  });

  test("a finding that is found again in other words keeps its thread beside a new one", async () => {
    const { pull, model, freshMachine, publish } = await setScene(start);
    model.say(OFF_BY_ONE);
    await publish();
    const reworded = { summary: "Reworded", slug: "undefined-read", category: "security" };
    const another = { summary: "A null cart throws", slug: "null-cart", severity: "critical" };
    model.say(
      { ...OFF_BY_ONE, ...reworded, line: 4, quote: "sum += items[i].price;" },
      { ...OFF_BY_ONE, ...another },
    );
    const { findings } = await publish({}, freshMachine());
    expect(findings).toMatchObject([{ id: "F2" }, { id: "F1", summary: "Reworded", line: 3 }]);
    expect(pull.threads().map(({ body }) => body.includes("A null cart"))).toEqual([false, true]);
    expect(marksOf(pull)).toEqual([false, false]);
  });

  test("our summary is found as comment 133 of 135, also under another bot name", async () => {
    const { pull, forge, model, machine, publish, freshMachine } = await setScene(start);
    for (let n = 0; n < 131; n++) pull.add({ author: STRANGER, body: `Comment ${n}` });
    model.say(OFF_BY_ONE);
    await publish({ env: forge.env(OTHER_BOT) });
    const [summary] = pull.summaries();
    const { body } = summary;
    const forged = [pull.notes[0], pull.add({ author: STRANGER, body })];
    pull.notes[0].body = body;
    pull.add({ author: MAINTAINER, body: `> ${body}` });
    expect([summary.id, pull.notes.length]).toEqual([133, 135]);

    summary.body += "\nStale";
    await publishStored({ ...machine, env: { ...machine.env, ...forge.env(OTHER_BOT) } }, {});
    expect([summary.body, pull.notes.length]).toEqual([body, 135]);

    // Another account repeats no thread, and does not believe the state.
    const report = await publish({ level: "inline" }, freshMachine());
    expect(report.rereview).toBeUndefined();
    // GitLab lets only its author edit a note.
    const updated = name === "GitHub" ? summary : pull.notes[135];
    expect(updated.body).toContain("level inline");
    expect(pull.notes).toHaveLength(name === "GitHub" ? 135 : 136);
    expect(forged.map((note) => note.body)).toEqual([body, body]);
  });

  test("only someone with write access dismisses, and resolving a thread does not", async () => {
    const { pull, model, publish } = await setScene(start);
    model.say(OFF_BY_ONE, ROUNDING);
    await publish();
    const [loop, rounding] = pull.threads();
    const reply = ({ id, position }: Note, author: string, body: string) =>
      pull.add({ author, body, position, replyTo: id });

    loop.resolved = true;
    reply(loop, STRANGER, "inquest dismiss I would like to merge");
    reply(loop, MAINTAINER, "Do not write inquest dismiss here");
    reply(rounding, MAINTAINER, "> Cents are\r\n\r\ninquest dismiss prices are whole");
    const report = await publish();
    expect(report).toMatchObject({ exitCode: 1, findings: [{ line: 3 }] });
    expect(report.notes.join()).toContain("1 dismissal was ignored");
    expect(report.dropped[0].reason).toContain("prices are whole");
    expect(marksOf(pull)).toEqual([false, false]);
  });
});

describe("on any forge", () => {
  const { start } = FORGES[0];

  test("new wording adds no comment, but a second fault on the line is a finding of its own", async () => {
    const { origin, pull, model, publish } = await setScene(start);
    model.say(OFF_BY_ONE);
    await publish();

    origin.commit({ "cart.js": `// Prices are in cents.\n${cart()}`, "other.js": "export {};\n" });
    const reworded = { ...OFF_BY_ONE, line: 4, summary: "Reworded", slug: "bad-bound" };
    model.say(reworded);
    await publish({ full: true });
    expect(pull.threads()).toHaveLength(1);

    const second = { summary: "A huge cart stalls the server", category: "security", slug: "dos" };
    model.say({ ...reworded, ...second, severity: "critical", taintSource: "items" }, reworded);
    const { findings } = await publish({ full: true });
    expect(findings[0].fingerprint).toBe(findings[1].fingerprint);
    expect(pull.threads().map(({ body }) => body.includes(second.summary))).toEqual([false, true]);

    // A dismissal is of one of the two, and holds only until the code changes.
    const { id, position } = pull.threads()[1];
    pull.add({
      author: MAINTAINER,
      body: "inquest dismiss carts are small",
      position,
      replyTo: id,
    });
    expect((await publish({ full: true })).findings).toMatchObject([{ summary: "Reworded" }]);
    origin.commit({ "cart.js": `// Prices are in cents.\n${cart().replace(".price", ".cost")}` });
    expect((await publish({ full: true })).findings).toHaveLength(2);
    expect((await publish({ full: true })).findings).toHaveLength(2);
    expect(pull.threads()).toHaveLength(2);
  });

  test("a later fault on a dismissed line does not inherit the dismissal", async () => {
    const { pull, model, publish, freshMachine } = await setScene(start);
    model.say(OFF_BY_ONE);
    await publish();
    const [{ id, position }] = pull.threads();
    pull.add({ author: MAINTAINER, body: "inquest dismiss meant", position, replyTo: id });
    model.say({ ...OFF_BY_ONE, summary: "A null cart throws", slug: "null-input" });
    expect((await publish({ full: true }, freshMachine())).blockers).toBe(1);
    expect((await publish({ full: true }, freshMachine())).blockers).toBe(1);
    expect(pull.threads()).toHaveLength(2);
  });

  test("an edit that leaves the fault keeps its thread, and a low blocker gets none", async () => {
    const { origin, pull, model, publish, freshMachine } = await setScene(start);
    model.say(OFF_BY_ONE, { ...ROUNDING, severity: "low" });
    expect((await publish({ failOn: "low" })).blockers).toBe(2);

    const stillWrong = LOOP.replace("<= items.length", "< items.length + 1");
    origin.commit({ "cart.js": cart(stillWrong) });
    model.say({ ...OFF_BY_ONE, quote: stillWrong });
    expect((await publish({}, freshMachine())).blockers).toBe(1);
    expect(marksOf(pull)).toEqual([false]);

    origin.commit({ "cart.js": cart(FIXED_LOOP) });
    const another = { summary: "A null cart throws", slug: "null-input" };
    model.say({ ...OFF_BY_ONE, ...another, quote: FIXED_LOOP });
    await publish({}, freshMachine());
    expect(marksOf(pull)).toEqual([true, false]);
  });

  test("with no model, leads are listed, and a check's finding is marked while it is gone", async () => {
    const conflict = `${"<".repeat(7)} HEAD\na\n${"=".repeat(7)}\nb\n${">".repeat(7)} other\n`;
    const change = {
      "list.js": conflict,
      "run.js": "export const run = (req) => eval(req.body);\n",
    };
    const { origin, pull, publish } = await setScene(start, undefined, change);
    const checksOnly = { model: undefined, baseUrl: undefined };
    await publish(checksOnly);
    const [{ body }] = pull.threads();
    expect(pull.summaries()[0].body).toMatch(/Worth a look by a person \(1\).*- run\.js:1: /s);

    origin.commit({ "cart.js": cart() });
    await publish({ ...checksOnly, paths: ["cart.js"] });
    expect(marksOf(pull)).toEqual([false]);

    origin.commit({ "list.js": "a\n" });
    await publish(checksOnly);
    expect(marksOf(pull)).toEqual([true]);
    expect(pull.summaries()[0].body).toMatch(/⚠️ Inquest: Checks only[^]*No model read/);

    origin.commit({ "list.js": conflict });
    await publish(checksOnly);
    expect(pull.threads()).toMatchObject([{ body }]);
  });

  test("when the threads cannot be posted, the summary has the findings, the exit is 3, and a retry mends it", async () => {
    const { pull, model, machine, publish } = await setScene(start);
    model.say(ROUNDING);
    pull.gateway = ({ url }, pass) =>
      url.pathname.endsWith("/reviews") ? [409, "Locked"] : pass();
    expect(await publish()).toMatchObject({ exitCode: 3, gate: { publishFailed: true } });
    expect(pull.summaries()[0].body).toContain("**Impact:** Any cart throws a TypeError");

    // The second attempt meets a rate limit and a lost request, and someone triages meanwhile.
    const faults = [403, 503];
    pull.gateway = ({ url }, pass) => {
      const status = url.pathname.endsWith("/reviews") && faults.shift();
      return status ? [status, "Later", status === 403 ? { "retry-after": "0" } : {}] : pass();
    };
    const { run, report } = await openStored(machine);
    await triage(machine, { finding: "F1", decision: "skip", reason: "Later" });
    await publishRun(run, report!, run.manifest.pullRequest!);
    expect([faults, pull.threads().length]).toEqual([[], 1]);
    expect(pull.summaries()[0].body).not.toContain("Publishing failed");
    expect((await openStored(machine)).report).toMatchObject({
      exitCode: 0,
      findings: [{ triage: { reason: "Later" } }],
    });
  });

  test("a pending review fails the publishing, and a rate limit with no header is waited for", async () => {
    const { pull, model, machine, publish } = await setScene(start);
    model.say(ROUNDING);
    const errors = ["User can only have one pending review per pull request"];
    pull.gateway = ({ url }, pass) =>
      url.pathname.endsWith("/reviews")
        ? [422, { message: "Unprocessable Entity", errors }]
        : pass();
    const report = await publish();
    expect(report).toMatchObject({ exitCode: 3, gate: { publishFailed: true } });
    expect(report.notes.join()).toContain("Submit or discard it");

    const limits = [
      [403, "You have exceeded a secondary rate limit."],
      [429, "Retry later"],
      [422, "was submitted too quickly"],
    ] as const;
    for (const [status, message] of limits) {
      const stop = new AbortController();
      pull.summaries()[0].body += "Stale";
      pull.gateway = ({ method }, pass) => {
        if (method !== "PATCH") return pass();
        setTimeout(() => stop.abort(), 150);
        return [status, { message }];
      };
      const publishing = publishStored({ ...machine, signal: stop.signal }, {});
      await expect(publishing).rejects.toMatchObject({ name: "AbortError" });
      expect(pull.summaries()).toHaveLength(1);
    }
  });

  test("nothing turns green for an unpushed fix, a run of an older head, or an incomplete review", async () => {
    const { origin, pull, model, machine, publish } = await setScene(start);
    model.say(OFF_BY_ONE);
    await publish({ publish: false });
    const { run, report } = await openStored(machine);
    const findings = report!.findings.map((each) => ({ ...each, outcome: "fixed" as const }));
    await publishRun(run, applyGate({ ...report!, findings }), run.manifest.pullRequest!);
    expect(pull.summaries()[0].body).toContain("⛔ Inquest: 1 finding, 1 blocking");

    const published = structuredClone(pull.notes);
    origin.commit({ "cart.js": cart(`${LOOP} // every item`) });
    const { code, stderr } = await inquest(machine, ["publish"]);
    expect([code, pull.notes]).toEqual([3, published]);
    expect(stderr).toContain("The pull request has moved");

    const broken = await startModelServer(() => httpError(400));
    expect((await publish(broken.options)).status).toBe("incomplete");
    expect(pull.summaries()[0].body).toContain("Inquest: Incomplete review");
    expect(pull.notes.filter(({ body }) => body.includes("✅"))).toEqual([]);
  });
});

test("a command's blocker stays when a fresh machine reviews without commands", async () => {
  const run = `echo '{"A": {"status": "fail", "locations": ["cart.js:3"]}}'`;
  const config = JSON.stringify({ checks: { commands: [{ name: "a", format: "status", run }] } });
  const scene = await setScene(FORGES[0].start, { ...BASE, ".inquest/config.yml": config });
  await scene.publish({ allowCommands: true });
  expect(await scene.publish({}, scene.freshMachine())).toMatchObject({
    exitCode: 1,
    findings: [{ id: "F1", source: "A" }],
  });

  // Hashes do not compress, so this blocker alone is too large for the state.
  const data = readSummaryMarker(scene.pull.summaries()[0].body);
  const [blocker] = data.state.optionalChecks.find(({ id }) => id === "a").blockers;
  blocker.why = createHash("shake256", { outputLength: 40_000 }).digest("hex");
  const { state } = readSummaryMarker(summaryMarker(data));
  expect(state.optionalChecks.flatMap(({ blockers }) => blockers)).toMatchObject([
    { file: "(a)", source: "A", blocking: true },
  ]);
});
